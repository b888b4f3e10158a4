package tiled

import (
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A number is a length, an angle or a factor. It is finite, and within ±maxCoordinate.
type number float64

func parseNumber(text string, limit float64) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(value) {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	if math.Abs(value) > limit {
		return 0, fmt.Errorf("%.40s is beyond the limit of ±%.0f", text, limit)
	}
	return value, nil
}

func (n *number) parse(text string) error {
	value, err := parseNumber(text, maxCoordinate)
	*n = number(value)
	return err
}

func (n *number) UnmarshalXMLAttr(attribute xml.Attr) error {
	if err := n.parse(attribute.Value); err != nil {
		return fmt.Errorf("%s: %w", attribute.Name.Local, err)
	}
	return nil
}

// UnmarshalJSON returns the one kind of error to which package json adds the field's name.
func (n *number) UnmarshalJSON(text []byte) error {
	if n.parse(string(text)) != nil {
		return &json.UnmarshalTypeError{Value: string(text), Type: reflect.TypeFor[number]()}
	}
	return nil
}

// or returns the number, or a default if it is missing.
func (n *number) or(missing float64) float64 {
	if n == nil {
		return missing
	}
	return float64(*n)
}

func point(x, y number) Point { return Point{float64(x), float64(y)} }

// composed returns a name or a text in the form that keyboards type. macOS spells an accent in
// a file's name as a character of its own, and Tiled names tilesets and layers after files.
func composed(text string) string { return norm.NFC.String(text) }

// UnmarshalText reads #RRGGBB or #AARRGGBB. The # is optional.
func (c *Color) UnmarshalText(text []byte) error {
	channels, err := hex.DecodeString(strings.TrimPrefix(string(text), "#"))
	switch {
	case len(text) == 0:
		*c = Color{}
	case err == nil && len(channels) == 3:
		*c = Color{channels[0], channels[1], channels[2], 255}
	case err == nil && len(channels) == 4:
		*c = Color{channels[1], channels[2], channels[3], channels[0]}
	default:
		return fmt.Errorf("%.40q is not a colour such as #ff8000", text)
	}
	return nil
}

func (c Color) multiply(other Color) Color {
	for i := range c {
		c[i] = uint8((int(c[i])*int(other[i]) + 127) / 255)
	}
	return c
}

// A marker is an empty element in XML, and true in JSON.
type marker bool

func (m *marker) UnmarshalXML(decoder *xml.Decoder, _ xml.StartElement) error {
	*m = true
	return decoder.Skip()
}

// A pointList is an attribute such as "0,0 16,8" in XML, and an array of points in JSON.
type pointList []pointElement

func (list *pointList) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	var element struct {
		Points string `xml:"points,attr"`
	}
	if err := decoder.DecodeElement(&element, &start); err != nil {
		return err
	}
	for pair := range strings.FieldsSeq(element.Points) {
		var p pointElement
		x, y, _ := strings.Cut(pair, ",")
		if p.X.parse(x) != nil || p.Y.parse(y) != nil {
			return fmt.Errorf("%.40q is not a point such as 16,-8, within ±%d", pair, maxCoordinate)
		}
		*list = append(*list, p)
	}
	return nil
}

func (list pointList) points() []Point {
	points := make([]Point, len(list))
	for i, p := range list {
		points[i] = point(p.X, p.Y)
	}
	return points
}

// jsonCells is the text of a layer's or a chunk's cells: base64, or numbers between commas.
// It is decoded only once the map is known to be within the limits.
type jsonCells string

func (c *jsonCells) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		*c = jsonCells(text[1 : len(text)-1])
		return nil
	}
	return json.Unmarshal(text, (*string)(c))
}
