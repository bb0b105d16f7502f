package s3

import (
	"encoding/base64"
	"strings"

	"github.com/minio/minio-go/v7/pkg/encrypt"

	"github.com/weirflow/weir/sdk"
)

// Encryption is what a step needs of a StandardS3EncryptionService.
type Encryption interface {
	// S3Encryption returns nil for none.
	S3Encryption() encrypt.ServerSide
}

// StandardS3EncryptionService has the server encrypt the objects that PutS3Object stores. FetchS3Object needs it only
// for objects with a key of your own.
type StandardS3EncryptionService struct {
	// Whose key it is: S3's, one in KMS, or with SSE_C your own, which each request then carries. Weir does not encrypt
	// on the client, so it refuses CSE_KMS and CSE_C.
	Strategy string `prop:"Encryption Strategy" was:"encryption-strategy" default:"NONE" values:"NONE|SSE_S3|SSE_KMS|SSE_C|CSE_KMS|CSE_C"`
	// The key's id or ARN.
	KeyID sdk.Secret `prop:"KMS Key ID,env" when:"Encryption Strategy=SSE_KMS"`
	// A key of 32 bytes, in Base64.
	Key sdk.Secret `prop:"Key Material,env" when:"Encryption Strategy=SSE_C"`
	// How keys are bound to objects that the client encrypts.
	Commitment sdk.Unsupported `prop:"Commitment Policy" default:"REQUIRE_ENCRYPT_REQUIRE_DECRYPT" why:"Weir does not encrypt on the client"`

	chosen encrypt.ServerSide
}

func (s *StandardS3EncryptionService) Validate() (err error) {
	switch s.Strategy {
	case "SSE_S3":
		s.chosen = encrypt.NewSSE()
	case "SSE_KMS":
		s.chosen, err = encrypt.NewSSEKMS(strings.TrimSpace(s.KeyID.Reveal()), nil)
	case "SSE_C":
		key, notBase64 := base64.StdEncoding.DecodeString(strings.TrimSpace(s.Key.Reveal()))
		if s.chosen, err = encrypt.NewSSEC(key); notBase64 != nil || err != nil {
			return sdk.Invalid("Key Material", "must be 32 bytes in Base64")
		}
	case "CSE_KMS", "CSE_C":
		return sdk.Invalid("Encryption Strategy", "cannot be %s, since Weir does not encrypt on the client; use SSE_KMS or SSE_C", s.Strategy)
	}
	return err
}

// S3Encryption returns the headers' source, or nil for none.
func (s *StandardS3EncryptionService) S3Encryption() encrypt.ServerSide { return s.chosen }

func encryptionOf(service Encryption) encrypt.ServerSide {
	if service == nil {
		return nil
	}
	return service.S3Encryption()
}

// ownKey returns the encryption that every request about an object must repeat.
func ownKey(service Encryption) encrypt.ServerSide {
	if chosen := encryptionOf(service); chosen != nil && chosen.Type() == encrypt.SSEC {
		return chosen
	}
	return nil
}
