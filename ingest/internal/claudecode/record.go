package claudecode

import (
	"cmp"
	"encoding/json"
	"time"

	"bro-audit/ingest/internal/timestamp"
	"bro-audit/internal/jsonscan"
)

type raw = jsonscan.Raw

// record is what holds facts in one line of a transcript, native or stream-json.
// Its strings point into the read buffer, so whatever outlives it goes through keep.
type record struct {
	kind, subtype string
	uuid, parent  string
	isRoot        bool      // its parent is null
	logicalParent string    // of a compaction
	time          time.Time // zero if it has none that can be

	nativeSession, streamSession string
	agent, spawn                 string
	sidechain                    bool
	cwd, version, branch         string

	messageID, model, stopReason string
	usage                        usage
	hasContent                   bool
	parts                        []part

	fromHarness            bool // text that no person typed
	promptID, mode, effort raw
	origin                 raw // of a prompt
	turnOrigin             string
	skillCall              string // whose body this is
	toolResult             raw
	denialKind             string
	decision               raw
	resultMeta             raw
	denied, cost, runUsage raw    // at the end of a run
	toolUseID              string // that a record about a hook or a denial concerns
	attachment             raw
	isAPIError             bool
	apiError               string // its kind

	// CLI 2.1.0 to 2.1.99 nest a subagent's records in its parent's progress records.
	progress, progressAgent, progressOf string
	hookEvent, hookCommand              string // of a hook's progress
	nested                              *record
}

// part is one content block of a message.
type part struct {
	kind      string
	text      raw // or its thinking
	id, name  string
	input     raw
	toolUseID string
	isError   bool
	content   raw
}

// read fills in r. inner, which may be nil, is where a nested record goes.
func (r *record) read(s *jsonscan.Scanner, inner *record) {
	parts := r.parts[:0]
	*r = record{}
	r.parts = parts
	for key := range s.Members() {
		switch key {
		case "type":
			r.kind = s.String()
		case "subtype":
			r.subtype = s.String()
		case "uuid":
			r.uuid = s.String()
		case "timestamp":
			r.time = timestamp.Parse(s.String())
		case "_audit_timestamp": // Cowork's
			r.time = cmp.Or(r.time, timestamp.Parse(s.Raw().Text()))
		case "toolUseID", "toolUseId", "tool_use_id":
			r.toolUseID = s.Raw().Text()
		case "promptId":
			r.promptID = s.Raw()
		case "permissionMode":
			r.mode = s.Raw()
		case "effort":
			r.effort = s.Raw()
		case "origin":
			r.origin = s.Raw()
		case "cwd":
			r.cwd = s.String()
		case "message":
			r.readMessage(s)
		case "toolUseResult", "tool_use_result":
			r.toolResult = s.Raw()
		case "isMeta", "isSynthetic", "isCompactSummary":
			r.fromHarness = s.Bool() || r.fromHarness

		// Native transcripts.
		case "sessionId":
			r.nativeSession = s.String()
		case "parentUuid":
			r.isRoot = s.Peek() == 'n'
			r.parent = s.String()
		case "logicalParentUuid":
			r.logicalParent = s.String()
		case "version":
			r.version = s.String()
		case "gitBranch":
			r.branch = s.String()
		case "agentId":
			r.agent = s.String()
		case "isSidechain":
			r.sidechain = s.Bool()
		case "turnOrigin":
			r.turnOrigin = s.Raw().Text()
		case "isApiErrorMessage":
			r.isAPIError = s.Bool()
		case "error":
			r.apiError = s.Raw().Text()
		case "sourceToolUseID":
			r.skillCall = s.String()
		case "toolDenialKind": // from 2.1.205
			r.denialKind = s.String()
		case "permissionDecision": // by 2.1.303
			r.decision = s.Raw()
		case "attachment":
			r.attachment = s.Raw()
		case "data":
			r.readProgress(s, inner)
		case "parentToolUseID":
			r.progressOf = s.String()

		// stream-json.
		case "session_id":
			r.streamSession = s.String()
		case "parent_tool_use_id":
			r.spawn = s.String()
		case "tool_result_meta":
			r.resultMeta = s.Raw()
		case "total_cost_usd", "totalCostUSD":
			r.cost = s.Raw()
		case "usage":
			r.runUsage = s.Raw()
		case "permission_denials":
			r.denied = s.Raw()
		}
	}
}

func (r *record) readProgress(s *jsonscan.Scanner, inner *record) {
	for key := range s.Members() {
		switch {
		case key == "type":
			r.progress = s.String()
		case key == "agentId":
			r.progressAgent = s.String()
		case key == "hookEvent":
			r.hookEvent = s.Raw().Text()
		case key == "command":
			r.hookCommand = s.Raw().Text()
		case key == "message" && inner != nil:
			inner.read(s, nil)
			r.nested = inner
		}
	}
}

func (r *record) readMessage(s *jsonscan.Scanner) {
	for key := range s.Members() {
		switch key {
		case "id":
			r.messageID = s.String()
		case "model":
			r.model = s.String()
		case "stop_reason":
			r.stopReason = s.String()
		case "usage":
			r.usage = readUsage(s)
		case "content":
			r.hasContent = s.Peek() != 'n'
			r.parts = readContent(s, r.parts[:0])
		}
	}
}

// readContent appends the parts of a content, which is a list of them or a plain string.
func readContent(s *jsonscan.Scanner, parts []part) []part {
	if s.Peek() == '"' {
		return append(parts, part{kind: "text", text: s.Raw()})
	}
	for range s.Items() {
		var p part
		for key := range s.Members() {
			switch key {
			case "type":
				p.kind = s.String()
			case "text", "thinking":
				p.text = s.Raw()
			case "id":
				p.id = s.String()
			case "name":
				p.name = s.String()
			case "input":
				p.input = s.Raw()
			case "tool_use_id":
				p.toolUseID = s.String()
			case "is_error":
				p.isError = s.Bool()
			case "content":
				p.content = s.Raw()
			}
		}
		s.Mismatch = s.Mismatch || p.kind == "" || !p.text.IsNull() && !p.text.IsString()
		parts = append(parts, p)
	}
	return parts
}

func (r *record) dollars() (usd float64, err error) {
	if !r.cost.IsNull() {
		err = json.Unmarshal(r.cost, &usd)
	}
	return usd, err
}

func (r *record) session() string { return cmp.Or(r.nativeSession, r.streamSession) }

// isStream looks at both fields because interactive 2.1.358 writes both.
func (r *record) isStream() bool { return r.nativeSession == "" && r.streamSession != "" }

// rawMember returns one member of an object, or nil.
func rawMember(object raw, name string) (value raw) {
	s := jsonscan.New(object)
	for key := range s.Members() {
		if key == name {
			value = s.Raw()
		}
	}
	return value
}

// member returns one string member of an object, or "".
func member(object raw, name string) string { return rawMember(object, name).Text() }

// bookkeeping lists the record types that are known to hold no fact.
var bookkeeping = map[string]bool{
	"agent-color": true, "agent-name": true, "agent-setting": true, "ai-title": true,
	"api-request": true, "api-request-blob": true, "api-request-route": true, "api-request-shape": true,
	"atis-latch": true, "bridge-session": true, "control_request": true,
	"control_response": true, "file-history-delta": true, "frame-link": true, "custom-title": true, "declined-call": true,
	"file-history-snapshot": true, "last-prompt": true, "mode": true, "permission-mode": true,
	"pr-link": true, "queue-operation": true, "rate_limit_event": true, "stream_event": true,
	"summary": true, "tag": true, "tool_progress": true, "tools-used": true, "worktree-state": true,
}
