package cli

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"colieeflow"
	"colieeflow/engine"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write the pipelines, prompts and examples into a folder",
		Long: `Write the pipelines, prompts, models files and examples into DIR, by default the
working directory. A file that is already there is never replaced.`,
		Example: "  colieeflow init demo",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := filepath.Join(args...)
			written := 0
			err := fs.WalkDir(colieeflow.Starter, ".", func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				content, err := colieeflow.Starter.ReadFile(name)
				if err != nil {
					return err
				}
				path := filepath.Join(dir, name)
				if old, err := os.ReadFile(path); !os.IsNotExist(err) {
					if err == nil && !bytes.Equal(old, content) {
						a.printf("kept your %s\n", path)
					}
					return err
				}
				written++
				return engine.WriteFile(path, content)
			})
			if err == nil {
				a.printf("wrote %d files; try: colieeflow run %s\n", written, filepath.Join(dir, "pipelines", "task1.yaml"))
			}
			return err
		},
	}
}
