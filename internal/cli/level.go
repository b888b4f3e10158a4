package cli

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/internal/files/tiled/compile"
)

type levelCommand struct {
	Check levelCheckCommand `cmd:"" help:"Read a map as a game would, and report what is in it."`
}

type levelCheckCommand struct {
	File string `arg:"" help:"A map, in Tiled's XML or JSON format."`
	JSON bool   `name:"json" help:"Print its size and its layers as JSON."`
}

type levelReport struct {
	Width  int           `json:"width"`
	Height int           `json:"height"`
	Layers []layerReport `json:"layers"`
}

type layerReport struct {
	Name    string `json:"name"`
	Tiles   int    `json:"tiles"`
	Objects int    `json:"objects"`
}

func (c *levelCheckCommand) Run(in *invocation) error {
	open := func(name string) (fs.File, error) { return os.Open(name) }
	level, err := compile.Read(open, filepath.ToSlash(c.File))
	if err != nil {
		return err
	}
	m := level.Map
	report := levelReport{m.Bounds.Dx(), m.Bounds.Dy(), []layerReport{}}
	for _, layer := range m.Layers {
		if layer.Kind != tiled.ImageLayer {
			report.Layers = append(report.Layers, layerReport{layer.Name, layer.CountTiles(), len(layer.Objects)})
		}
	}
	if c.JSON {
		return json.NewEncoder(in.Stdout).Encode(report)
	}

	fmt.Fprintf(in.Stdout, "%d by %d cells of %d by %d pixels, from the cell (%d, %d).\n\n",
		report.Width, report.Height, m.TileWidth, m.TileHeight, m.Bounds.Min.X, m.Bounds.Min.Y)
	table := tabwriter.NewWriter(in.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "LAYER\tTILES\tOBJECTS")
	for _, layer := range report.Layers {
		fmt.Fprintf(table, "%q\t%d\t%d\n", layer.Name, layer.Tiles, layer.Objects)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	printSolids(in.Stdout, level.Outlines)
	hash := fnv.New64a()
	hash.Write(level.Rules)
	fmt.Fprintf(in.Stdout, "The rules get %d bytes, with the hash %016x.\n", len(level.Rules), hash.Sum64())
	printMissingImages(in.Stdout, level)
	return nil
}

func printSolids(w io.Writer, outlines []compile.Outline) {
	if len(outlines) == 0 {
		fmt.Fprintln(w, "\nNothing is solid. Give tiles collision shapes, or give a layer, a tile or an object the bool property solid.")
		return
	}
	var closed, lines, oneWay, corners int
	for _, o := range outlines {
		corners += len(o.Points)
		switch {
		case o.OneWay:
			oneWay++
		case o.Closed:
			closed++
		default:
			lines++
		}
	}
	fmt.Fprintf(w, "\nSolid outlines: %d. Solid lines: %d. One-way platforms: %d. Corners in all: %d.\n", closed, lines, oneWay, corners)
}

func printMissingImages(w io.Writer, level *compile.Level) {
	_, images := level.Page()
	var missing []string
	for _, name := range images {
		if _, err := os.Stat(name); err != nil {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		fmt.Fprintf(w, "Images that are missing, and that a page cannot draw: %d, such as %s.\n", len(missing), filepath.Base(missing[0]))
	}
}
