package export

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weirflow/weir/internal/flow"
	"github.com/weirflow/weir/internal/nifi"
	"github.com/weirflow/weir/internal/redact"
)

// secretSetting is a line such as `Password: hunter2`, which a comment has when the setting was switched off.
var secretSetting = regexp.MustCompile(`(?im)^[\w "'.-]*(?:password|passwd|secret|token)["']?: +(\S+) *$`)

// masked returns prose without the passwords that can be told by their place in it.
func masked(prose string) string {
	spans := redact.Passwords(prose)
	if m := secretSetting.FindStringSubmatchIndex(prose); m != nil && len(spans) == 0 {
		spans = append(spans, redact.Span{Start: m[2], End: m[3]})
	}
	for _, at := range slices.Backward(spans) {
		if secret := prose[at.Start:at.End]; secret != "" && secret != "true" && secret != "false" && !strings.ContainsAny(secret, "{}") {
			prose = prose[:at.Start] + redact.Mask + prose[at.End:]
		}
	}
	return prose
}

// screenProse masks the passwords in a part's comments, which nobody would come across in NiFi, and tells of one in its
// description.
func (s *scope) screenProse(path string, i flow.Identity) []comment {
	if masked(i.Description.Value) != i.Description.Value {
		s.note(nifi.Finding{Component: path, Reason: "its description seems to hold a password, and is in the file as it is"})
	}
	comments := commentsOf(i.Comments)
	for at, c := range comments {
		if comments[at].Above, comments[at].Beside = each(c.Above, masked), masked(c.Beside); seal(comments[at]) != seal(c) {
			s.note(nifi.Finding{Component: path, Reason: "a password in a comment is masked"})
		}
	}
	return comments
}
