package token

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
)

// ErrBrokenSeal reports a message that has been changed, or was sealed with another secret or for
// another use.
var ErrBrokenSeal = errors.New("the message was not sealed with this cluster's secret for this use")

// Seal encrypts and authenticates a message. Only [Keys.Unseal] with the same secret and the same
// use can read it.
func (k *Keys) Seal(use string, message []byte) []byte {
	return sealer(k.secret, use).Seal(nil, nil, message, nil)
}

// Unseal returns the message that [Keys.Seal] was given.
func (k *Keys) Unseal(use string, sealed []byte) ([]byte, error) {
	message, err := sealer(k.secret, use).Open(nil, nil, sealed, nil)
	if err != nil && k.old != nil {
		message, err = sealer(k.old, use).Open(nil, nil, sealed, nil)
	}
	if err != nil {
		return nil, ErrBrokenSeal
	}
	return message, nil
}

// sealer returns AES-256-GCM under a key of its own for each use. Its steps fail only for a key
// of the wrong length.
func sealer(secret []byte, use string) cipher.AEAD {
	key, _ := hkdf.Key(sha256.New, secret, nil, "tickyard/seal "+use, 32)
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}
