package format

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha1" //nolint:gosec // NiFi chose it
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"iter"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/crypto/nacl/secretbox"
)

// opener decrypts what stands between the braces of enc{...}.
type opener func(sealed string) (text string, ok bool)

// minModernKey is the shortest key that NiFi takes for AES-GCM, in Java's characters.
const minModernKey = 12

// algorithms gives an opener for each algorithm, and derives a costly key only when its turn comes. Those that prove a
// key right go first.
func algorithms(key string) iter.Seq[opener] {
	return func(yield func(opener) bool) {
		if raw, err := hex.DecodeString(key); err == nil && len(raw) == 32 && !yield(secretBox([32]byte(raw))) {
			return
		}
		if len(utf16.Encode([]rune(key))) >= minModernKey {
			for _, derive := range []derivation{pbkdf2Key, argon2Key, scryptKey, bcryptKey} {
				for _, size := range []int{32, 16} {
					if !yield(gcm(derive(key, size))) {
						return
					}
				}
			}
		}
		for _, size := range []int{32, 24, 16} {
			if !yield(cbc(func(salt []byte) ([]byte, []byte) { return opensslKey(key, salt, size) })) {
				return
			}
			for _, digest := range []func() hash.Hash{sha256.New, sha1.New} {
				if !yield(cbc(func(salt []byte) ([]byte, []byte) { return pkcs12Key(digest, key, salt, size) })) {
					return
				}
			}
		}
	}
}

// split reads hex that starts with one block of salt or nonce.
func split(sealed string) (first, rest []byte, ok bool) {
	data, err := hex.DecodeString(sealed)
	if err != nil || len(data) < 2*aes.BlockSize {
		return nil, nil, false
	}
	return data[:aes.BlockSize], data[aes.BlockSize:], true
}

func gcm(key []byte) opener {
	return func(sealed string) (string, bool) {
		nonce, data, ok := split(sealed)
		block, err := aes.NewCipher(key)
		if !ok || err != nil {
			return "", false
		}
		aead, err := cipher.NewGCMWithNonceSize(block, len(nonce))
		if err != nil {
			return "", false
		}
		text, err := aead.Open(nil, nonce, data, nil)
		return string(text), err == nil
	}
}

// cbc has no check of its own. What a wrong key gives passes for padded text about once in 100 million tries.
func cbc(derive func(salt []byte) (key, iv []byte)) opener {
	return func(sealed string) (string, bool) {
		salt, data, ok := split(sealed)
		if !ok || len(data)%aes.BlockSize != 0 {
			return "", false
		}
		key, iv := derive(salt)
		block, err := aes.NewCipher(key)
		if err != nil {
			return "", false
		}
		cipher.NewCBCDecrypter(block, iv).CryptBlocks(data, data)
		padding := data[len(data)-1]
		text, padded := bytes.CutSuffix(data, bytes.Repeat([]byte{padding}, int(padding)))
		unprintable := func(c rune) bool { return unicode.IsControl(c) && !strings.ContainsRune("\t\n\r", c) }
		return string(text), padded && padding >= 1 && padding <= aes.BlockSize && utf8.Valid(text) && !bytes.ContainsFunc(text, unprintable)
	}
}

// secretBox is MiNiFi C++'s algorithm, whose key is the hex in its bootstrap.conf.
func secretBox(key [32]byte) opener {
	return func(sealed string) (string, bool) {
		first, rest, _ := strings.Cut(sealed, "||")
		nonce, _ := base64.StdEncoding.DecodeString(first) // a bad one fails below
		box, _ := base64.StdEncoding.DecodeString(rest)
		if len(nonce) != 24 {
			return "", false
		}
		text, ok := secretbox.Open(nil, box, (*[24]byte)(nonce), &key)
		return string(text), ok
	}
}
