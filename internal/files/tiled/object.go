package tiled

import (
	"cmp"
	"errors"
	"fmt"
)

// An objectReader reads objects and their templates.
type objectReader struct {
	files     *fileReader
	palette   *palette
	templates map[string]*template
}

// A template is an object that others start from.
type template struct {
	element  *objectElement
	tilesets []tilesetRange
}

// read returns an object of a file with these tilesets.
func (r *objectReader) read(file string, tilesets []tilesetRange, e *objectElement) (Object, error) {
	object, err := r.merge(file, tilesets, e)
	if err != nil {
		return Object{}, fmt.Errorf("object %d: %w", e.ID, err)
	}
	return object, nil
}

// readShape returns a collision shape of a tile.
func (r *objectReader) readShape(file string, e *objectElement) (Object, error) {
	object, err := r.read(file, nil, e)
	if err == nil && object.Cell != 0 {
		return Object{}, fmt.Errorf("object %d: a collision shape cannot be a tile", e.ID)
	}
	return object, err
}

// merge lays an object over its template, and the two over their tile.
func (r *objectReader) merge(file string, tilesets []tilesetRange, e *objectElement) (Object, error) {
	object := Object{ID: e.ID, Position: point(e.X, e.Y), Shape: Rectangle, Visible: true, Opacity: 1}
	gid := e.GID
	if e.Template != "" {
		name := resolve(file, e.Template)
		t, err := r.template(name)
		if err == nil {
			err = t.element.applyTo(&object)
		}
		if err != nil {
			return Object{}, fmt.Errorf("the template %s: %w", name, err)
		}
		if gid == 0 {
			gid, tilesets = t.element.GID, t.tilesets
		}
	}
	if err := e.applyTo(&object); err != nil {
		return Object{}, err
	}

	var err error
	if object.Cell, err = r.palette.cell(tilesets, gid); err != nil || object.Cell == 0 {
		return object, err
	}
	tile := r.palette.tiles[object.Cell.TileIndex()]
	object.Shape = Rectangle
	object.Points = nil
	object.Class = cmp.Or(object.Class, tile.Class)
	object.Properties = tile.Properties.overriddenBy(object.Properties)
	object.Size.X = cmp.Or(object.Size.X, float64(tile.Source.Dx()))
	object.Size.Y = cmp.Or(object.Size.Y, float64(tile.Source.Dy()))
	return object, nil
}

func (r *objectReader) template(name string) (*template, error) {
	if t := r.templates[name]; t != nil {
		return t, nil
	}
	var document templateDocument
	if err := r.files.decode(name, &document); err != nil {
		return nil, err
	}
	if err := checkKind(document.XMLName, document.Type, "template"); err != nil {
		return nil, err
	}
	if document.Object == nil {
		return nil, errors.New("it has no object")
	}
	t := &template{element: document.Object}
	if document.Tileset != nil {
		var err error
		if t.tilesets, err = r.palette.readTilesets(name, []tilesetElement{*document.Tileset}); err != nil {
			return nil, err
		}
	}
	r.templates[name] = t
	return t, nil
}

// applyTo sets those fields of an object that the element has, apart from its position and tile.
func (e *objectElement) applyTo(object *Object) error {
	if e.Name != nil {
		object.Name = composed(*e.Name)
	}
	if e.Visible != nil {
		object.Visible = *e.Visible
	}
	if e.Text != nil {
		object.Text = composed(e.Text.Text)
	}
	object.Class = composed(cmp.Or(e.Class, e.Type, object.Class))
	object.Size = Point{e.Width.or(object.Size.X), e.Height.or(object.Size.Y)}
	object.Rotation = e.Rotation.or(object.Rotation)
	object.Opacity = e.Opacity.or(object.Opacity)
	if object.Size.X < 0 || object.Size.Y < 0 {
		return fmt.Errorf("its size is %g by %g, and cannot be negative", object.Size.X, object.Size.Y)
	}

	switch {
	case e.Polygon != nil:
		object.Shape, object.Points = Polygon, e.Polygon.points()
	case e.Polyline != nil:
		object.Shape, object.Points = Polyline, e.Polyline.points()
	case bool(e.Ellipse):
		object.Shape, object.Points = Ellipse, nil
	case bool(e.Capsule):
		object.Shape, object.Points = Capsule, nil
	case bool(e.Point):
		object.Shape, object.Points = Dot, nil
	}

	var err error
	object.Properties, err = readProperties(object.Properties, e.Properties)
	return err
}
