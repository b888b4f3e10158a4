package api

import (
	"context"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/cli"
	"github.com/tickyard/tickyard/k8s/scaler"
)

type program func(ctx context.Context, args []string, stdout, stderr io.Writer) int

func tickyard(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return cli.Program{Stdout: stdout, Stderr: stderr}.Run(ctx, args)
}

var (
	usageLine   = regexp.MustCompile(`^Usage: (.*?)( \[flags\])?\n`)
	commandLine = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*(?: [a-z][a-z-]*)*)(?:  |$)`)
	// flagEntry takes a flag with its help, which may go on over further lines.
	flagEntry    = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--\S+)(.*(?:\n {8,}\S.*)*)`)
	flagVariable = regexp.MustCompile(`\((\$\w+)\)`)
	ownVariable  = regexp.MustCompile(`"(TICKYARD_\w+)"`)
)

// listCLI lists the commands and flags that --help shows, and the environment
// variables: those of flags, and those that the programs read by name.
func listCLI(t *testing.T) (lines []string) {
	lines = append(commands(t, tickyard), commands(t, scaler.Run)...)
	for _, p := range goList(t, "-deps", "./cmd/...") {
		if p.ours() {
			for _, match := range ownVariable.FindAllStringSubmatch(p.sources(t), -1) {
				lines = append(lines, "$"+match[1])
			}
		}
	}
	return lines
}

func commands(t *testing.T, run program) (lines []string) {
	help := func(command string) string {
		var text strings.Builder
		if status := run(t.Context(), append(strings.Fields(command), "--help"), &text, &text); status != 0 || !usageLine.MatchString(text.String()) {
			t.Fatalf("%s --help ended with %d:\n%s", command, status, &text)
		}
		return text.String()
	}
	overview := help("")
	name := strings.Fields(overview)[1]
	_, table, _ := strings.Cut(overview, "\nCommands:\n")
	for _, row := range commandLine.FindAllStringSubmatch(table, -1) {
		text := help(row[1])
		lines = append(lines, usageLine.FindStringSubmatch(text)[1])
		if rest := flagEntry.ReplaceAllString(text, ""); flagVariable.MatchString(rest) {
			t.Fatalf("the help of %s has a flag that this test cannot read; teach it to:\n%s", row[1], rest)
		}
		for _, flag := range flagEntry.FindAllStringSubmatch(text, -1) {
			if flag[2] == "--help" {
				continue
			}
			line := name + " " + row[1] + " " + flag[2] + " " + flag[1]
			for _, variable := range flagVariable.FindAllStringSubmatch(flag[3], -1) {
				line += " " + variable[1]
			}
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return lines
}
