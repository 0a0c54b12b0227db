package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"colieeflow/engine"
)

var (
	commitHash = regexp.MustCompile(`^[0-9a-f]{40}$`)
	hubName    = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)?$`)
)

// pin returns the commit that a hub model's branch had when this cache first
// used it, so that an upload by its authors changes no result.
func pin(ctx context.Context, name, revision string) (string, error) {
	if !hubName.MatchString(name) {
		return "", engine.BadInput(name, 0, "this is neither a folder nor a Hugging Face id")
	}
	if commitHash.MatchString(revision) {
		return revision, nil
	}
	revision = cmp.Or(revision, "main")
	key := digestOf(protocolLabel, "commit", name, revision)
	if commit, err := recall(ctx, key); commit != "" || err != nil {
		return commit, err
	}
	commit := downloadedCommit(name, revision)
	if commit == "" {
		var err error
		if commit, err = askHub(ctx, name, revision); err != nil {
			if hubOf(ctx).Planning {
				// A model that was never pinned has no answers, whatever its commit.
				return "not pinned yet", nil
			}
			return "", err
		}
	}
	if hubOf(ctx).Planning {
		return commit, nil
	}
	return remember(ctx, key, commit)
}

// hubHome follows the rules of the huggingface_hub package.
func hubHome() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "huggingface"))
}

// downloadedCommit returns the commit of a copy that is already on this machine, or "".
func downloadedCommit(name, revision string) string {
	text, _ := os.ReadFile(refFile(name, revision))
	return commitHash.FindString(strings.TrimSpace(string(text)))
}

func refFile(name, revision string) string {
	root := cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(hubHome(), "hub"))
	return filepath.Join(root, "models--"+strings.ReplaceAll(name, "/", "--"), "refs", revision)
}

func askHub(ctx context.Context, name, revision string) (string, error) {
	const remedy = "run `colieeflow setup` with this cache on a machine that has a network, or name a folder"
	if slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE"))) {
		return "", fmt.Errorf("%s has not been fetched, and HF_HUB_OFFLINE is set: %s", name, remedy)
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"/api/models/"+name+"/revision/"+url.PathEscape(revision), nil)
	if err != nil {
		return "", err
	}
	saved, _ := os.ReadFile(filepath.Join(hubHome(), "token"))
	if token := strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(saved))); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := (&http.Client{CheckRedirect: stayOnHost}).Do(req)
	if err != nil {
		return "", fmt.Errorf("cannot look up %s (%w): %s", name, err, remedy)
	}
	defer resp.Body.Close()
	var info struct{ Sha string }
	if json.NewDecoder(io.LimitReader(resp.Body, maxReply)).Decode(&info) != nil || !commitHash.MatchString(info.Sha) {
		return "", fmt.Errorf("%s is not a folder, and the hub answers %q for its revision %s: check the name, and set HF_TOKEN if the model is gated or private",
			name, resp.Status, revision)
	}
	return info.Sha, nil
}
