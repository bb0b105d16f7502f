package control

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/weirflow/weir/sdk"
)

// Seek to GROUP=NUMBER sets the number that a group expects next. That does not expire before the group's next FlowFile.
func (p *EnforceOrder) Seek(_ context.Context, tx *sdk.Tx, to string) (string, error) {
	equals := strings.LastIndexByte(to, '=')
	next, err := strconv.Atoi(strings.TrimSpace(to[equals+1:]))
	if equals < 1 || err != nil {
		return "", fmt.Errorf("%.80q is not a position; give GROUP=NUMBER", to)
	}
	group, was := to[:equals], "it was not known"
	if s, known := p.Groups.Get(tx, group); known {
		was = fmt.Sprintf("it expected %d", s.Next)
	}
	p.Groups.Set(tx, group, sequence{Next: next})
	return fmt.Sprintf("the group %q will expect %d next; %s", group, next, was), nil
}
