//go:build !linux

package wan

import (
	"errors"
	"os"
)

var errNoNamespaces = errors.New("only Linux has network namespaces")

func currentNamespace() (*os.File, error) { return nil, errNoNamespaces }

func newNamespace() (*os.File, error) { return nil, errNoNamespaces }

func inNamespace(*os.File, func()) error { return errNoNamespaces }

func openTUN(string) (*os.File, error) { return nil, errNoNamespaces }
