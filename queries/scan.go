package queries

import "bro-audit/internal/facts"

// These read the columns of a table in the order in which it declares them.

func scanStamp(r *row) facts.Stamp {
	return facts.Stamp{ID: r.int64(), Format: facts.Format(r.string()), Extractor: r.int(), Size: r.int64(), Modified: r.int64()}
}

func scanThread(r *row) facts.Thread {
	return facts.Thread{
		ID: r.thread(), SessionID: r.string(), AgentID: r.string(), SpawnID: r.string(), Project: r.string(), Plugins: r.string(),
		Start: r.time(), End: r.time(), Turns: r.int(), Calls: r.int(), Ending: facts.Ending(r.string()), Interrupted: r.bool(),
	}
}

func scanTurn(r *row) facts.Turn {
	return facts.Turn{
		Thread: r.thread(), Turn: r.int(), MessageID: r.string(), Line: r.int(), Time: r.time(),
		Model: r.string(), Version: r.string(), Branch: r.string(), Context: r.int(), Size: r.int(), Calls: r.int(),
	}
}

func scanCall(r *row) facts.Call {
	return facts.Call{
		CallKey: r.callKey(), Turn: r.int(), Line: r.int(), Time: r.time(), ToolUseID: r.string(), Tool: r.string(),
		Cwd: r.string(), Path: r.string(), Command: r.string(), Args: r.string(),
		InputHash: r.int64(), InputSize: r.int(), FrontType: r.string(),
	}
}

func scanEvent(r *row) facts.Event {
	return facts.Event{
		CallKey: r.callKey(), Turn: r.int(), Line: r.int(), Time: r.time(),
		Kind: facts.EventKind(r.string()), Amount: r.int(), Ref: r.string(), Detail: r.string(),
	}
}
