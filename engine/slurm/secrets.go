package slurm

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// Slurm writes a job's environment to its spool, and at some sites to its
// accounting database for good. So secrets travel encrypted, in one variable.
// The cipher's key is a file in the job's folder, and goes when that does.
const sealedVariable = "COLIEEFLOW_SEALED"

func (f Folder) cipher(create bool) (cipher.AEAD, error) {
	key, err := os.ReadFile(f.Path("seal"))
	if create && errors.Is(err, fs.ErrNotExist) {
		key = []byte((rand.Text() + rand.Text())[:32])
		err = install(f.Path("seal"), strings.NewReader(string(key)), 0o600)
	}
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// environment returns ours with no secret in the clear.
func (a *Array) environment() (env []string, err error) {
	var sealed []string
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if forAll, secret := a.Cluster.Secrets[name]; !secret && name != sealedVariable {
			env = append(env, entry)
		} else if forAll || name == a.Secret {
			sealed = append(sealed, entry)
		}
	}
	if len(sealed) == 0 {
		return env, nil
	}
	c, err := a.Folder.cipher(true)
	if err != nil {
		return nil, err
	}
	return append(env, sealedVariable+"="+hex.EncodeToString(c.Seal(nil, nil, []byte(strings.Join(sealed, "\x00")), nil))), nil
}

// unseal puts a job's secrets back in its environment.
func (f Folder) unseal() error {
	sealed, err := hex.DecodeString(os.Getenv(sealedVariable))
	if len(sealed) == 0 || err != nil {
		return err
	}
	c, err := f.cipher(false)
	if err != nil {
		return err
	}
	entries, err := c.Open(nil, nil, sealed, nil)
	if err != nil {
		return fmt.Errorf("cannot decrypt %s: %w", sealedVariable, err)
	}
	for entry := range strings.SplitSeq(string(entries), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}
