package scaler

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tickyard/tickyard/internal/cli"
)

const (
	secretBytes = 32
	// maxSecretAttempts bounds the retries after a conflict with another writer.
	maxSecretAttempts = 5
)

type secretsCommand struct {
	Name string   `required:"" placeholder:"SECRET" help:"The Secret's name."`
	Keys []string `arg:"" name:"key" help:"The keys that it must have."`
	kubeFlags
}

func (c *secretsCommand) Run(in cli.Invocation) error {
	if err := checkName("--name", c.Name); err != nil {
		return err
	}
	for _, key := range c.Keys {
		if len(validation.IsConfigMapKey(key)) > 0 {
			return cli.Usagef("%q cannot be a Secret's key, which has only letters, digits, -, _ and .", key)
		}
	}
	k, err := c.open()
	if err != nil {
		return err
	}
	var made []string
	for range maxSecretAttempts {
		if made, err = k.fillSecret(in.Context(), c.Name, c.Keys); !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) {
			break
		}
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot make the Secret %s: %w", c.Name, err)
	case len(made) == 0:
		fmt.Fprintf(in.Output(), "The Secret %s has every key already.\n", c.Name)
	default:
		fmt.Fprintf(in.Output(), "Made %s in the Secret %s.\n", strings.Join(made, ", "), c.Name)
	}
	return nil
}

// fillSecret gives a Secret the keys that it lacks, and returns them. It fails if
// another writer comes between its read and its write.
func (k *kube) fillSecret(ctx context.Context, name string, keys []string) (made []string, err error) {
	secret, err := k.secrets.Get(ctx, name, metav1.GetOptions{})
	absent := apierrors.IsNotFound(err)
	if absent {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app.kubernetes.io/managed-by": program}}}
	} else if err != nil {
		return nil, err
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for _, key := range keys {
		if _, has := secret.Data[key]; !has {
			secret.Data[key] = randomValue()
			made = append(made, key)
		}
	}
	if absent {
		_, err = k.secrets.Create(ctx, secret, metav1.CreateOptions{})
	} else if len(made) > 0 {
		_, err = k.secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	return made, err
}

// randomValue is safe in a URL and on a command line. It starts with a letter, since
// NATS's configuration reads what starts with a digit as a number.
func randomValue() []byte {
	random := make([]byte, secretBytes)
	_, _ = rand.Read(random) // Read never fails.
	return hex.AppendEncode([]byte("t"), random)
}
