package zipfile

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"io"
)

var errWrongPassword = errors.New("the Password is wrong")

// decrypted is an entry's data, still compressed.
type decrypted struct {
	io.Reader
	method     uint16
	noChecksum bool
}

func (e Entry) decrypt(raw io.Reader, password string) (decrypted, error) {
	switch {
	case e.Flags&flagEncrypted == 0:
		return decrypted{Reader: raw, method: e.Method}, nil
	case e.Flags&flagStrong != 0:
		return decrypted{}, errors.New("it has PKWARE's strong encryption, and Weir reads ZipCrypto and AES")
	case password == "":
		return decrypted{}, errors.New("it is encrypted, and no Password is set")
	case e.Method == methodAES:
		return e.decryptAES(raw, password)
	}
	return e.decryptZipCrypto(raw, password)
}

func (e Entry) decryptZipCrypto(raw io.Reader, password string) (decrypted, error) {
	keys := &zipCrypto{0x12345678, 0x23456789, 0x34567890}
	for _, b := range []byte(password) {
		keys.absorb(b)
	}
	plain := cipher.StreamReader{S: keys, R: raw}
	var header [12]byte
	if _, err := io.ReadFull(plain, header[:]); err != nil {
		return decrypted{}, errDamaged
	}
	// A writer that streams does not know the checksum yet, and uses the time.
	if check := header[11]; check != byte(e.CRC32>>24) && check != byte(e.ModifiedTime>>8) {
		return decrypted{}, errWrongPassword
	}
	return decrypted{Reader: plain, method: e.Method}, nil
}

// zipCrypto is the state of PKWARE's traditional cipher, for decrypting only.
type zipCrypto [3]uint32

func (k *zipCrypto) absorb(plain byte) {
	step := func(sum uint32, b byte) uint32 { return crc32.IEEETable[byte(sum)^b] ^ sum>>8 }
	k[0] = step(k[0], plain)
	k[1] = (k[1]+k[0]&0xff)*134775813 + 1
	k[2] = step(k[2], byte(k[1]>>24))
}

func (k *zipCrypto) XORKeyStream(dst, src []byte) {
	for i, b := range src {
		low := k[2] | 2
		dst[i] = b ^ byte(low*(low^1)>>8)
		k.absorb(dst[i])
	}
}

const (
	aesField      = 0x9901 // a version, "AE", the strength and the real method
	aesRounds     = 1000
	verifierBytes = 2
	macBytes      = 10
)

func (e Entry) decryptAES(raw io.Reader, password string) (decrypted, error) {
	field := e.extra(aesField)
	if len(field) < 7 || field[4] < 1 || field[4] > 3 {
		return decrypted{}, errDamaged
	}
	keyBytes := 8 + 8*int(field[4])
	header := make([]byte, keyBytes/2+verifierBytes)
	size := int64(e.CompressedSize64) - int64(len(header)) - macBytes
	if _, err := io.ReadFull(raw, header); err != nil || size < 0 {
		return decrypted{}, errDamaged
	}
	salt, verifier := header[:keyBytes/2], header[keyBytes/2:]
	keys, err := pbkdf2.Key(sha1.New, password, salt, aesRounds, 2*keyBytes+verifierBytes)
	if err != nil {
		return decrypted{}, err
	}
	if !hmac.Equal(keys[2*keyBytes:], verifier) {
		return decrypted{}, errWrongPassword
	}
	block, err := aes.NewCipher(keys[:keyBytes])
	if err != nil {
		return decrypted{}, err
	}
	sealed := &authenticated{data: io.LimitReader(raw, size), trailer: raw, mac: hmac.New(sha1.New, keys[keyBytes:2*keyBytes])}
	return decrypted{
		Reader:     cipher.StreamReader{S: &counterMode{block: block}, R: sealed},
		method:     binary.LittleEndian.Uint16(field[5:]),
		noChecksum: binary.LittleEndian.Uint16(field) == 2,
	}, nil
}

// authenticated ends with io.EOF only if the code in the trailer fits the data.
type authenticated struct {
	data, trailer io.Reader
	mac           hash.Hash
	end           error
}

func (a *authenticated) Read(p []byte) (n int, _ error) {
	if a.end != nil {
		return 0, a.end
	}
	n, a.end = a.data.Read(p)
	a.mac.Write(p[:n])
	if errors.Is(a.end, io.EOF) {
		var code [macBytes]byte
		if _, err := io.ReadFull(a.trailer, code[:]); err != nil || !hmac.Equal(code[:], a.mac.Sum(nil)[:macBytes]) {
			a.end = errDamaged
		}
	}
	return n, a.end
}

// counterMode is CTR as WinZip has it, with a counter that is little-endian and starts at 1.
type counterMode struct {
	block        cipher.Block
	blocks       uint64
	counter, pad [aes.BlockSize]byte
	used         int
}

func (c *counterMode) XORKeyStream(dst, src []byte) {
	for i, b := range src {
		if c.used == 0 {
			c.blocks++
			binary.LittleEndian.PutUint64(c.counter[:], c.blocks)
			c.block.Encrypt(c.pad[:], c.counter[:])
		}
		dst[i], c.used = b^c.pad[c.used], (c.used+1)%aes.BlockSize
	}
}
