package slurm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
)

// Resources are what the jobs of a node kind or a model role ask for.
type Resources struct {
	Partition string `param:"partition"`
	Account   string `param:"account"`
	// GPUs is a number, or a type and a number such as a100:2.
	GPUs   string `param:"gpus"`
	CPUs   int    `param:"cpus" min:"0"`
	Memory string `param:"memory"`
	Time   string `param:"time"`
	// Setup holds shell lines that run before the work.
	Setup []string `param:"setup"`
	// Options holds further flags of sbatch.
	Options []string `param:"options"`
	// Shards is the most tasks that share one step's items; 0 keeps the work in
	// the coordinator. Slurm's default limit on an array is 1001.
	Shards int `param:"shards" min:"0" max:"1000"`
	// MinItems is the fewest items that are worth a task.
	MinItems int `param:"min_items" min:"1"`
	// Retries is how often a task that ends without a result is submitted again.
	Retries int `param:"retries" min:"0"`
}

// A Config is a cluster file.
type Config struct {
	// Shared is a folder that has one path on all machines.
	Shared engine.Path `param:"shared"`
	// Program, if set, is what jobs run in place of a copy of the running program.
	Program engine.Path `param:"program"`
	// Poll is the time between two calls of squeue.
	Poll time.Duration `param:"poll"`

	defaults      Resources
	kinds, models *pipeline.Value
}

const leastPoll = 100 * time.Millisecond

// Load reads a cluster file; "" gives the defaults. It refuses a kind or a role
// that is not listed, but takes any role if roles is nil.
func Load(path string, kinds, roles []string, ds *pipeline.Diagnostics) *Config {
	c := &Config{Poll: 10 * time.Second, defaults: Resources{Shards: 1, MinItems: 1, Retries: 3}}
	var root *pipeline.Value
	if path != "" {
		root = pipeline.ReadSettings(path, ds)
	}
	own := []string{"shared", "program", "poll"}
	root = ds.AsMap(root, "a cluster file", append(own, "default", "kinds", "models")...)
	settings := &pipeline.Value{Pos: root.Pos, Shape: pipeline.Map}
	for i, key := range root.Keys {
		if slices.Contains(own, key.Text) {
			settings.Keys, settings.Items = append(settings.Keys, key), append(settings.Items, root.Items[i])
		}
	}
	faults := engine.DecodeSettings(c, "a cluster file", settings)
	if *ds = append(*ds, faults...); len(faults) == 0 && c.Poll < leastPoll {
		ds.Addf(root.Get("poll").Pos, "poll must be at least %s", leastPoll)
	}
	c.defaults.overlay("default", root.Get("default"), ds)
	section := func(name, what string, known []string) *pipeline.Value {
		m := ds.AsMap(root.Get(name), name)
		for i, key := range m.Keys {
			if known != nil && !slices.Contains(known, key.Text) {
				ds.Addf(key.Pos, "%s %q%s", what, key.Text, pipeline.Suggest(key.Text, known))
			}
			new(Resources).overlay(key.Text, m.Items[i], ds)
		}
		return m
	}
	c.kinds, c.models = section("kinds", "there is no kind", kinds), section("models", "the models file has no role", roles)
	return c
}

var (
	gpusForm   = regexp.MustCompile(`^([\w.-]+:)?\d+$`)
	memoryForm = regexp.MustCompile(`(?i)^(\d+) ?([KMGT])(i?B)?$`)
	timeForm   = regexp.MustCompile(`^(\d+-)?\d+(:\d+){0,2}$`)
)

// overlay sets the fields that an entry names.
func (r *Resources) overlay(what string, entry *pipeline.Value, ds *pipeline.Diagnostics) {
	entry = ds.AsMap(entry, what)
	*ds = append(*ds, engine.DecodeSettings(r, what, entry)...)
	require := func(field, form string, fits func(string) bool) {
		for _, v := range entry.Get(field).Elements() {
			if v.Shape == pipeline.Scalar && !fits(v.Text) {
				ds.Addf(v.Pos, "%s takes %s, not %s", field, form, v.Describe())
			}
		}
	}
	require("gpus", "a number, or a type and a number such as a100:2", gpusForm.MatchString)
	require("memory", "a whole number and a unit, such as 64G", memoryForm.MatchString)
	require("time", "a time such as 90m, 4h or 1-12:00:00", func(text string) bool { return timeForm.MatchString(slurmTime(text)) })
	require("options", "long flags of sbatch, such as --qos=high", func(text string) bool { return len(text) > 2 && text[:2] == "--" })
}

// slurmTime turns a time such as 1h30m into minutes, and leaves other text as it is.
func slurmTime(text string) string {
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return fmt.Sprint(int64((d + time.Minute - 1) / time.Minute))
	}
	return text
}

// For returns the resources of a kind's calls to a role, or of a whole step if
// role is "". Each entry overrides the one before: default, kind, role.
func (c *Config) For(kind, role string) Resources {
	r := c.defaults
	var reported pipeline.Diagnostics // by Load
	r.overlay(kind, c.kinds.Get(kind), &reported)
	r.overlay(role, c.models.Get(role), &reported)
	return r
}

// NamesRole reports whether the file has an entry for a role.
func (c *Config) NamesRole(role string) bool { return c.models.Get(role) != nil }

// flags returns the resources as arguments of sbatch.
func (r Resources) flags() (flags []string) {
	add := func(flag, value string) {
		if value != "" && value != "0" {
			flags = append(flags, flag+value)
		}
	}
	add("--partition=", r.Partition)
	add("--account=", r.Account)
	add("--gres=gpu:", r.GPUs)
	add("--cpus-per-task=", fmt.Sprint(r.CPUs))
	add("--mem=", strings.ToUpper(memoryForm.ReplaceAllString(r.Memory, "$1$2")))
	add("--time=", slurmTime(r.Time))
	return append(flags, r.Options...)
}
