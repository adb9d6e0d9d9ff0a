package doctor_test

import (
	"fmt"
	"testing"

	. "bro-audit/fixtures"
	. "bro-audit/internal/audittest"
	"bro-audit/internal/permission"
	"bro-audit/metrics"
	"bro-audit/metrics/doctor"
)

func TestOnlyErrorsThatSoundLikeRefusalsAreUnclaimed(t *testing.T) {
	s := NewSession("s").Turn(Use("mcp__x__y", nil).Fails("Denied.")).Turn(Use("mcp__x__y", nil).Fails("Not found.")).Turn(Bash("ls").Hooked())
	store := NewStore(t)
	defer store.Close()
	Sync(t, store, Save(t, s))
	p := Policy(t, "")
	checkup, err := doctor.Examine(t.Context(), store, p, permission.Settings{}, Report(t, store, p, metrics.Options{}))
	Check(t, err)
	Equal(t, "unclaimed", fmt.Sprint(checkup.Unclaimed), "[{mcp__x__y Denied. 1}]")
}
