// Package cli is the colieeflow command: flags, progress and printing. A program
// with nodes of its own calls Main with them.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/nodes"
)

// An Extension adds node kinds to the built-in ones.
type Extension struct {
	Kinds []engine.Kind
	// Source, if not nil, holds their Go files, whose doc comments are their help.
	Source fs.FS
}

// An app is the state that every command shares.
type app struct {
	kinds   []engine.Kind
	sources []fs.FS
	// out is standard output. Main flushes it and reports a failed write.
	out     *bufio.Writer
	console *console

	// json is the --json flag. Main then prints result, with the errors if there are any.
	json   bool
	result map[string]any
	// quiet keeps remarks out of a table that a program will read.
	quiet bool
	// started is set once the arguments have been accepted.
	started bool
}

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.runCommand(),
		a.checkCommand(),
		a.planCommand(),
		a.showCommand(),
		a.graphCommand(),
		a.gridCommand(),
		a.compareCommand(),
		a.auditCommand(),
		a.reportCommand(),
		a.nodesCommand(),
		a.schemaCommand(),
		a.evalCommand(),
		a.validateCommand(),
		a.initCommand(),
		a.cacheCommand(),
		a.setupCommand(),
		a.jobCommand(),
	}
}

// version is set by the linker in a release.
var version string

// Version names this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return cmp.Or(version, "development")
}

// Main runs the command in os.Args and returns its exit code.
func Main(ext Extension) int {
	// The collector paces itself by the live heap. These pages are never touched, and
	// spare a fully cached run from collecting at all.
	ballast := make([]byte, 32<<20)
	defer runtime.KeepAlive(ballast)
	paceCollector()
	a := &app{
		kinds: append(nodes.All(), ext.Kinds...), sources: []fs.FS{nodes.Source},
		out: bufio.NewWriter(os.Stdout), console: newConsole(), result: map[string]any{},
	}
	if ext.Source != nil {
		a.sources = append(a.sources, ext.Source)
	}
	root := &cobra.Command{
		Use:     "colieeflow",
		Short:   "Run legal retrieval and reasoning pipelines, with every step cached by content",
		Example: "  colieeflow init demo\n  colieeflow run demo/pipelines/task1.yaml",
		Version: Version(), SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.started = err == nil
			return err
		},
	}
	root.SetOut(a.out)
	root.AddCommand(a.commands()...)

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(a.console.log.WithContext(context.Background()), signals...)
	defer stop()
	// A later signal ends the process at once. Some programs, such as timeout, send
	// two together, and those count as one.
	context.AfterFunc(ctx, func() { time.AfterFunc(200*time.Millisecond, stop) })
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		a.json = slices.Contains(os.Args, "--json")
		err = usageErrorf("%w\nSee '%s --help'.", err, cmd.CommandPath())
	}
	failures := flatten(err)
	if err != nil && ctx.Err() != nil {
		failures = interrupted(failures)
	}
	return a.finish(failures)
}

// finish prints the JSON result and the errors.
func (a *app) finish(failures []failure) int {
	if a.json && (a.started || len(failures) > 0) {
		if len(failures) > 0 {
			a.result["errors"] = failures
		}
		enc := json.NewEncoder(a.out)
		enc.SetEscapeHTML(false)
		if encodeErr := enc.Encode(a.result); encodeErr != nil {
			failures = append(failures, flatten(encodeErr)...)
		}
	}
	failures = append(failures, flatten(a.out.Flush())...)
	for _, f := range failures {
		fmt.Fprintln(os.Stderr, "error:", f.text)
	}
	return exitCode(failures)
}

// jsonFlag gives a command --json.
func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON object on standard output")
}

// printf prints for a person, which --json turns off.
func (a *app) printf(format string, args ...any) {
	if !a.json && !a.quiet {
		fmt.Fprintf(a.out, format, args...)
	}
}

// printRows prints rows for a person, aligned at their tabs.
func (a *app) printRows(rows []string) {
	if a.json || a.quiet {
		return
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, row)
	}
	_ = table.Flush() // a.out keeps the error
}

func row(cells ...string) string { return strings.Join(cells, "\t") }
