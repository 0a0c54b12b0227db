package slurm

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A listing is one task in the output of squeue.
type listing struct {
	job                 string
	task                int
	state, reason, name string
}

var finalStates = []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}

func (l listing) alive() bool { return l.state != "" && !slices.Contains(finalStates, l.state) }

// A queue shares each call of squeue among all of a command's arrays.
type queue struct {
	mu       sync.Mutex
	asked    time.Time
	listings []listing
	err      error
}

// list returns the user's tasks as they were at some time after since, and that time.
func (q *queue) list(since time.Time) ([]listing, time.Time, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.asked.After(since) {
		q.asked = time.Now()
		var out string
		// Slurm lists a job for some minutes after its end, which tells a timeout from a crash.
		out, q.err = call(os.Environ(), "squeue", "--user="+strconv.Itoa(os.Getuid()), "--all", "--array", "--states=all", "--noheader", "--format=%F|%K|%T|%r|%j")
		q.listings = parseListings(out)
	}
	return q.listings, q.asked, q.err
}

func parseListings(out string) (listings []listing) {
	for line := range strings.Lines(out) {
		if f := strings.SplitN(strings.TrimSpace(line), "|", 5); len(f) == 5 {
			// Tasks that were cancelled before they started stay together, as a range.
			if task, err := strconv.Atoi(f[1]); err == nil {
				listings = append(listings, listing{f[0], task, f[2], f[3], f[4]})
			}
		}
	}
	return listings
}

// passing matches the refusals that a wait can mend: a busy controller, and a limit on queued jobs.
var passing = regexp.MustCompile(`(?i)timed out|unable to contact|temporarily|MaxSubmit`)

// call runs one of Slurm's commands. A stop of the run does not end it, since a job could then be submitted unseen.
func call(env []string, tool string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Env = slices.DeleteFunc(env, func(entry string) bool {
		// A user's filters for squeue and scancel would hide our jobs.
		return strings.HasPrefix(entry, "SQUEUE_") || strings.HasPrefix(entry, "SCANCEL_")
	})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", fmt.Errorf("%s timed out", tool)
	}
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", tool, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
