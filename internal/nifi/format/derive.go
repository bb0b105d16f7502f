package format

import (
	"bytes"
	"crypto/aes"
	"crypto/md5" //nolint:gosec // NiFi chose it
	"crypto/pbkdf2"
	"crypto/sha512"
	"encoding/base64"
	"hash"
	"slices"
	"unicode/utf16"

	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/blowfish" //nolint:staticcheck // the bcrypt package takes no salt
	"golang.org/x/crypto/scrypt"
)

// derivation makes an AES key of a password, with the costs that NiFi fixes. A nil key opens nothing.
type derivation func(password string, size int) []byte

const staticSalt = "NiFi Static Salt"

func pbkdf2Key(password string, size int) []byte {
	key, _ := pbkdf2.Key(sha512.New, password, []byte(staticSalt), 160_000, size)
	return key
}

func argon2Key(password string, size int) []byte {
	return argon2.IDKey([]byte(password), []byte(staticSalt), 5, 1<<16, 8, uint32(size))
}

func scryptKey(password string, size int) []byte {
	key, _ := scrypt.Key([]byte(password), []byte(staticSalt), 1<<14, 8, 1, size)
	return key
}

// bcryptKey digests the last part of a bcrypt hash, as it is written in text.
func bcryptKey(password string, size int) []byte {
	const cost, alphabet = 12, "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	terminated, salt := []byte(password+"\x00"), []byte(staticSalt)
	state, err := blowfish.NewSaltedCipher(terminated, salt)
	if err != nil {
		return nil
	}
	for range 1 << cost {
		blowfish.ExpandKey(terminated, state)
		blowfish.ExpandKey(salt, state)
	}
	sum := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(sum, blowfish.BlockSize) {
		for range 64 {
			state.Encrypt(block, block)
		}
	}
	digest := sha512.Sum512(base64.NewEncoding(alphabet).WithPadding(base64.NoPadding).AppendEncode(nil, sum[:23]))
	return digest[:size]
}

// opensslKey is OpenSSL's old derivation, with one round of MD5. Java gives it the low byte of each character.
func opensslKey(password string, salt []byte, size int) (key, iv []byte) {
	var secret, stream, last []byte
	for _, c := range utf16.Encode([]rune(password)) {
		secret = append(secret, byte(c))
	}
	for len(stream) < size+aes.BlockSize {
		sum := md5.Sum(slices.Concat(last, secret, salt)) //nolint:gosec // NiFi chose it
		last, stream = sum[:], append(stream, sum[:]...)
	}
	return stream[:size], stream[size:][:aes.BlockSize]
}

// pkcs12Key is the derivation of RFC 7292, appendix B.
func pkcs12Key(digest func() hash.Hash, password string, salt []byte, size int) (key, iv []byte) {
	var secret []byte
	for _, c := range utf16.Encode([]rune(password + "\x00")) {
		secret = append(secret, byte(c>>8), byte(c))
	}
	const forKey, forIV = 1, 2
	return pkcs12Bytes(digest(), forKey, secret, salt, size), pkcs12Bytes(digest(), forIV, secret, salt, aes.BlockSize)
}

func pkcs12Bytes(h hash.Hash, purpose byte, secret, salt []byte, size int) (stream []byte) {
	const rounds = 1000
	width := h.BlockSize()
	fill := func(with []byte) []byte { // repeated to a whole number of blocks
		length := (len(with) + width - 1) / width * width
		return bytes.Repeat(with, length/len(with)+1)[:length]
	}
	input := slices.Concat(fill(salt), fill(secret))
	for len(stream) < size {
		sum := slices.Concat(fill([]byte{purpose}), input)
		for range rounds {
			h.Reset()
			h.Write(sum)
			sum = h.Sum(sum[:0])
		}
		stream = append(stream, sum...)
		addend := fill(sum)
		for block := range slices.Chunk(input, width) { // each is a number, and gains addend+1
			carry := 1
			for i := width - 1; i >= 0; i-- {
				carry += int(block[i]) + int(addend[i])
				block[i], carry = byte(carry), carry>>8
			}
		}
	}
	return stream[:size]
}
