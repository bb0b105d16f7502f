package s3

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weirflow/weir/internal/kit/network"
	"github.com/weirflow/weir/sdk"
)

// refusal is the server's answer that it will not do a request.
type refusal struct{ minio.ErrorResponse }

func (r refusal) Error() string {
	return fmt.Sprintf("%s (status %d): %.300s", r.Code, r.StatusCode, r.Message)
}

func refusalIn(err error) refusal {
	r, _ := errors.AsType[refusal](err)
	return r
}

// classify marks the faults that are not those of one object.
func (e *exchange) classify(err error, in bucket) error {
	reply, refused := errors.AsType[minio.ErrorResponse](err)
	switch {
	case err == nil || sdk.IsTransient(err):
		return err
	case e.broken != nil:
		return e.outageOrSetting(e.broken)
	case e.status == 0: // the library would not send it
		return err
	case !refused:
		return sdk.Transient(fmt.Errorf("%s does not answer as S3 does: %w", e.url, err))
	}
	err = refusal{reply}
	switch reply.Code {
	case "RequestTimeTooSkewed":
		return sdk.Transient(fmt.Errorf("this machine's clock is %v off the server's; set it right: %w", e.skew.Abs(), err))
	// InternalError may come with the status 200, at the end of a multipart upload.
	case "InternalError", "SlowDown", "RequestTimeout", "OperationAborted", "ConditionalRequestConflict", "IncompleteBody", "BadDigest",
		"ExpiredToken", "TokenRefreshRequired", "TemporaryRedirect", "KMS.ThrottlingException":
		return sdk.Transient(err)
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidSecurity", "AccountProblem", "NotSignedUp":
		return sdk.Pause(fmt.Errorf("the server does not accept the credentials: %w", err))
	case "InvalidStorageClass", "NotImplemented", "KMS.NotFoundException", "KMS.DisabledException":
		return sdk.Pause(err)
	}
	switch {
	case network.PassingStatus(reply.StatusCode):
		return sdk.Transient(err)
	case reply.StatusCode == http.StatusProxyAuthRequired, reply.StatusCode == http.StatusUnauthorized:
		return sdk.Pause(err)
	case in.fixed && (reply.Code == "NoSuchBucket" || reply.Code == "AllAccessDisabled" || isWrongRegion(reply)):
		return sdk.Pause(err)
	}
	return err
}

func isWrongRegion(reply minio.ErrorResponse) bool {
	switch reply.Code {
	case "AuthorizationHeaderMalformed", "InvalidRegion", "IllegalLocationConstraintException":
		return true
	}
	return reply.StatusCode == http.StatusMovedPermanently
}

// outageOrSetting marks a fault that cannot be a FlowFile's.
func (e *exchange) outageOrSetting(err error) error {
	tokens, _ := errors.AsType[credentials.ErrorResponse](err)
	if e.broken != nil && !network.Misconfigured(e.broken) || network.PassingStatus(e.status) || tokens.STSError.Code == "Throttling" {
		return sdk.Transient(err)
	}
	return sdk.Pause(err)
}

// fail sends f to failure, with what NiFi's attributes tell of the reason.
func fail(f *sdk.File, reason error) {
	f.Set("s3.exception", "Error")
	if r := refusalIn(reason); r.Code != "" {
		f.Set("s3.exception", "S3Exception")
		f.Set("s3.statusCode", strconv.Itoa(r.StatusCode))
		f.Set("s3.errorCode", r.Code)
		f.Set("s3.errorMessage", r.Message)
		f.Set("s3.additionalDetails", "{x-amz-request-id=["+r.RequestID+"], x-amz-id-2=["+r.HostID+"]}")
	}
	f.Penalize()
	f.Fail(reason)
}
