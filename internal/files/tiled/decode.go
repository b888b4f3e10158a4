package tiled

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errTooManyElements = fmt.Errorf("it has more than %d layers, objects, properties and other elements, which is the limit", maxElements)

// decode fills a document from XML or JSON. Tiled saves either under several extensions, so
// the first character tells them apart.
func decode(data []byte, document any) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) {
		return errors.New("it is not text in UTF-8, as Tiled saves it")
	}
	switch content := bytes.TrimSpace(text); {
	case len(content) == 0:
		return errors.New("it is empty")
	case content[0] == '<':
		return decodeXML(text, document)
	case content[0] == '{':
		return decodeJSON(text, document)
	default:
		return fmt.Errorf("it is neither XML nor JSON: it starts with %.20q", content)
	}
}

func decodeXML(text []byte, document any) error {
	tokens := xml.NewDecoder(bytes.NewReader(text))
	// The text is in UTF-8 by now, whatever its declaration says.
	tokens.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	decoder := xml.NewTokenDecoder(&elementCounter{tokens: tokens})
	err := decoder.Decode(document)
	if err == nil {
		err = expectEnd(decoder)
	}
	if err == nil {
		return nil
	}

	line, _ := tokens.InputPos()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return fmt.Errorf("line %d: the XML is damaged: %s", line, syntax.Msg)
	}
	if parse, ok := errors.AsType[*strconv.NumError](err); ok {
		if parse.Func == "ParseBool" {
			return fmt.Errorf("line %d: %.40q is not 0 or 1", line, parse.Num)
		}
		return fmt.Errorf("line %d: %.40q is not a whole number in range", line, parse.Num)
	}
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("line %d: the XML ends before its first element", line)
	}
	return fmt.Errorf("line %d: %w", line, err)
}

// expectEnd refuses anything but comments and space after the root element.
func expectEnd(decoder *xml.Decoder) error {
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		_, isElement := token.(xml.StartElement)
		text, _ := token.(xml.CharData)
		if isElement || len(bytes.TrimSpace(text)) > 0 {
			return errors.New("the XML is damaged: it goes on after its root element has ended")
		}
	}
}

// An elementCounter stops a file with too many elements before they fill the memory. It
// does not count the cells of a tile layer, which are small and have a limit of their own.
type elementCounter struct {
	tokens *xml.Decoder
	count  int
	inData bool
}

func (c *elementCounter) Token() (xml.Token, error) {
	token, err := c.tokens.Token()
	switch token := token.(type) {
	case xml.StartElement:
		c.inData = c.inData || token.Name.Local == "data"
		if !c.inData || token.Name.Local != "tile" {
			c.count++
		}
	case xml.EndElement:
		c.inData = c.inData && token.Name.Local != "data"
	}
	if c.count > maxElements {
		return nil, errTooManyElements
	}
	return token, err
}

func decodeJSON(text []byte, document any) error {
	if bytes.Count(text, []byte("{")) > maxElements {
		return errTooManyElements
	}
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	err := json.Unmarshal(text, document)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: the JSON is damaged: %w", lineAt(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		if mismatch.Type == reflect.TypeFor[number]() {
			return fmt.Errorf("%s is %.40s, and must be a number within ±%d", mismatch.Field, mismatch.Value, maxCoordinate)
		}
		return fmt.Errorf("line %d: %q cannot be a JSON %.40s; save the file again with Tiled 1.2 or later", lineAt(mismatch.Offset), field, mismatch.Value)
	}
	return err
}

// checkKind refuses a file of another kind, such as a tileset in place of a map. Older JSON
// files do not say what they are.
func checkKind(root xml.Name, jsonType, want string) error {
	if kind := root.Local + jsonType; kind != want && kind != "" {
		return fmt.Errorf("it holds a %.40q, and not a Tiled %s", kind, want)
	}
	return nil
}
