package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"colieeflow/engine"
	"colieeflow/engine/slurm"
	"colieeflow/nodes/model"
)

// clusterState is what a session knows of Slurm.
type clusterState struct {
	executor, file string
	// config is nil when everything runs here.
	config *slurm.Config
}

func (s *session) clusterFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.cluster.executor, "executor", "", "`WHERE` heavy work runs: local or slurm (default: slurm with --cluster, else local)")
	cmd.Flags().StringVar(&s.cluster.file, "cluster", "", "the `FILE` that gives Slurm jobs their resources")
}

// loadCluster reads the cluster file, whose faults join the pipeline's.
func (s *session) loadCluster() error {
	switch c := s.cluster; {
	case c.executor == "local" || c.executor == "" && c.file == "":
		return nil
	case c.executor != "slurm" && c.executor != "":
		return usageErrorf("--executor takes local or slurm, not %q", c.executor)
	}
	var kinds []string
	for _, k := range s.kinds {
		kinds = append(kinds, k.Name)
	}
	s.cluster.config = slurm.Load(s.cluster.file, kinds, slices.Collect(maps.Keys(s.file.Roles())), &s.faults)
	return nil
}

// useCluster has a plan's heavy work done in Slurm jobs, if the flags ask for that.
func (s *session) useCluster(ctx context.Context, plan *engine.Plan, opts *engine.Options) error {
	if s.cluster.config == nil {
		return nil
	}
	cluster, err := slurm.Open(engine.WithStore(ctx, s.store), s.cluster.config)
	if err != nil {
		return usageErrorf("cannot use Slurm: %w", err)
	}
	cluster.Secrets = map[string]bool{}
	for _, entry := range s.file.Roles() {
		if name := entry.Get("key_env"); name != nil {
			cluster.Secrets[name.Text] = false
		}
	}
	// An override may name another variable.
	for _, step := range plan.Steps {
		for _, m := range step.Models {
			if role, ok := m.Role.(*model.Role); ok {
				cluster.Secrets[role.KeyEnv] = false
			}
		}
	}
	cluster.Secrets["HF_TOKEN"] = true
	opts.Executor, s.models.hub.Cluster = cluster, cluster
	return nil
}

// jobCommand is what a job script runs.
func (a *app) jobCommand() *cobra.Command {
	return &cobra.Command{
		Use: slurm.JobCommand + " WORK FOLDER TASK DIGEST", Hidden: true, Args: cobra.ExactArgs(4),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The job's log is the only place for what a worker prints.
			ctx := a.console.log.Level(zerolog.DebugLevel).WithContext(cmd.Context())
			return slurm.RunTask(ctx, map[string]slurm.Handler{slurm.StepWork: slurm.StepHandler(a.kinds), model.ShardWork: model.RunShard}, [4]string(args))
		},
	}
}
