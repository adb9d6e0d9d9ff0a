package timeline

import "bro-audit/internal/call"

// account goes through the calls of a session in order, and works out what each does, given the scripts, copies
// and links that those before it have left. A rewind does not take files back, so that holds across branches.
//
// It goes only as far as it is asked to, since the calls after a session's last episode matter to nothing.
type account struct {
	session call.Session
	ahead   []*Call // the calls that it has not come to
}

// openAccount puts the calls of some turns, which are in order, on one account.
func openAccount(turns []*Turn) {
	a := new(account)
	for _, t := range turns {
		for _, c := range t.Calls {
			c.account = a
			a.ahead = append(a.ahead, c)
		}
	}
}

// reach goes on until it has come to a call.
func (a *account) reach(goal *Call) {
	for goal.does == nil {
		c := a.ahead[0]
		a.ahead = a.ahead[1:]
		c.does = a.session.Of(&c.Call)
		if call.OutcomeOf(c.Exchange) != call.NotRun {
			a.session.Remember(c.does)
		}
	}
}
