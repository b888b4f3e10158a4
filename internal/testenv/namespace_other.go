//go:build !linux

package testenv

import (
	"errors"
	"os/exec"
)

var errNoNamespaces = errors.New("only Linux has network namespaces")

func startInNamespace(*exec.Cmd) error { return errNoNamespaces }

func buildNetwork(string) error { return errNoNamespaces }
