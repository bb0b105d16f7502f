package s3

import (
	"context"
	"fmt"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weirflow/weir/internal/kit/network"
)

func (s *AWSCredentialsProviderControllerService) assumeRole(ctx context.Context, as Credentials) (credentials.Value, error) {
	own, err := as.AWSCredentials(ctx)
	if err != nil {
		return own, err
	}
	dialer := network.Dialer{Proxy: s.Proxy}
	if s.ProxyHost != "" {
		dialer.Proxy = newHTTPProxy(s.ProxyHost, s.ProxyPort, "", "")
	}
	if s.TLS != nil {
		dialer.TLS = s.TLS.TLSConfig()
	}
	keys, last, err := retrieve(ctx, &credentials.STSAssumeRole{STSEndpoint: s.tokenService(), Options: credentials.STSAssumeRoleOptions{
		AccessKey: own.AccessKeyID, SecretKey: own.SecretAccessKey, SessionToken: own.SessionToken, Location: s.Region,
		RoleARN: s.Role, RoleSessionName: s.Session, DurationSeconds: s.SessionSeconds, ExternalID: s.ExternalID,
	}}, shortLived(dialer))
	if err != nil {
		return keys, last.outageOrSetting(fmt.Errorf("assume the role %s: %w", s.Role, err))
	}
	return keys, nil
}

func (s *AWSCredentialsProviderControllerService) tokenService() string {
	switch {
	case s.Endpoint.url != nil:
		return s.Endpoint.url.String()
	case strings.HasPrefix(s.Region, "cn-"):
		return "https://sts." + s.Region + ".amazonaws.com.cn"
	}
	return "https://sts." + s.Region + ".amazonaws.com"
}
