package slurm

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"colieeflow/cache"
)

// JobCommand is the hidden command that a job runs, with the arguments of RunTask.
const JobCommand = "slurm-job"

const tagLength = 10

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// script opens the log itself, because sbatch --output takes % and \ in a path for patterns.
func (a *Array) script(program string) string {
	return fmt.Sprintf(`#!/bin/bash
exec >>%s"${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}.log" 2>&1 || exit
echo "task $SLURM_ARRAY_TASK_ID of job $SLURM_ARRAY_JOB_ID on $SLURMD_NODENAME"
set -e
%s
exec %s %s %s %s "$SLURM_ARRAY_TASK_ID" %s
`, quote(a.Cluster.Path("logs")+"/"), strings.Join(a.Setup, "\n"), quote(program), JobCommand, quote(a.Work), quote(string(a.Folder)), a.Cluster.digest)
}

func (a *Array) logPath(job string, task int) string {
	return a.Cluster.Path("logs", fmt.Sprintf("%s_%d.log", job, task))
}

// A job's name says which folder it works on and which program sent it. So the
// queue is the only record that a later command needs, and a kill cannot come
// between a submission and its record.
func (a *Array) folderTag() string {
	return "." + cache.Sum([]byte(a.Folder)).String()[:tagLength] + "."
}

func (a *Array) programTag() string { return a.Cluster.digest[:tagLength] }

var (
	oddInName = regexp.MustCompile(`[^\w@.-]+`)
	jobNumber = regexp.MustCompile(`(?m)^\d+`)
)

// sbatch submits some tasks, and returns the number of their job.
func (a *Array) sbatch(tasks []int) (string, error) {
	indices := make([]string, len(tasks))
	for i, task := range tasks {
		indices[i] = strconv.Itoa(task)
	}
	// Slurm's own requeueing is off, since it has no bound.
	args := append(a.flags(), "--parsable", "--no-requeue", "--export=ALL", "--output="+os.DevNull, "--array="+strings.Join(indices, ","),
		"--job-name="+oddInName.ReplaceAllString(a.Name, "_")+a.folderTag()+a.programTag(), a.Folder.Path("job.sh"))
	env, err := a.environment()
	if err != nil {
		return "", err
	}
	out, err := call(env, "sbatch", args...)
	job := jobNumber.FindString(out)
	if err == nil && job == "" {
		err = fmt.Errorf("sbatch printed no job number: %q", out)
	}
	return job, err
}

// logTail returns the last lines of a log, each on an indented line of its own.
func logTail(path string) string {
	const most, lines = 2048, 8
	f, err := os.Open(path)
	if err != nil {
		return "\n    there is no log, so the node may not see the shared folder"
	}
	defer f.Close()
	size, _ := f.Seek(0, io.SeekEnd)
	end := make([]byte, min(size, most))
	n, _ := f.ReadAt(end, size-int64(len(end)))
	last := strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(end[:n]), "")), "\n")
	return "\n    " + strings.Join(last[max(0, len(last)-lines):], "\n    ")
}
