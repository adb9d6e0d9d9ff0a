package auditlog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"bro-audit/ingest/internal/timestamp"
	"bro-audit/internal/facts"
	"bro-audit/internal/tmb"
)

// collector gives rows the keys by which their copies are known.
type collector struct {
	rows []facts.AuditRow
	seen map[string]int
}

func newCollector() *collector { return &collector{seen: map[string]int{}} }

func (c *collector) addUnreadable(line int, text string) {
	flaw := fmt.Sprintf("line %d is not a JSON object", line)
	c.add("", "", facts.AuditRow{EventType: "unreadable", Content: text, Flaw: flaw})
}

// add completes a row from its time and its content.
func (c *collector) add(id, createdAt string, row facts.AuditRow) {
	for _, text := range []*string{&row.EventType, &row.FromNode, &row.Summary, &row.Content} {
		*text = strings.ToValidUTF8(*text, "\uFFFD")
	}
	row.Time = timestamp.Parse(createdAt)
	switch {
	case row.Flaw != "":
	case createdAt != "" && row.Time.IsZero():
		row.Flaw = fmt.Sprintf("the time of a %s row is in no known form; "+
			"accepted: 2026-05-17T09:30:00Z, 2026-05-17 09:30:00", row.EventType)
	case row.Content != "" && !json.Valid([]byte(row.Content)):
		row.Flaw = fmt.Sprintf("the content_json of the %s row of %s is invalid",
			row.EventType, row.Time.Format(time.RFC3339))
	}
	var fields struct {
		facts.CostContent
		Reads     json.RawMessage `json:"additional_reads_in_next_5_turns"`
		Agent     string          `json:"agent"`
		AgentType string          `json:"agent_type"`
	}
	_ = json.Unmarshal([]byte(row.Content), &fields) // a field of another type is as good as absent
	row.Tool = fields.Tool
	row.ToolUseID = fields.ToolUseID
	row.SessionID = fields.SessionID
	if reads, err := strconv.ParseFloat(unquote(fields.Reads), 64); err == nil && reads == float64(int32(reads)) {
		row.Reads = new(int(reads))
	}
	row.Agent = cmp.Or(fields.CostContent.Agent, fields.Agent, fields.AgentType)

	// Summary and content can be updated in place, so they identify only a row that has no id.
	identity := fmt.Sprintf("%q %q %d %q", row.EventType, row.FromNode, row.Time.UnixMilli(), id)
	if block := tmb.BlockOf(row.Summary); row.FromNode == facts.Emitter && block != "" {
		identity = block
	} else if id == "" {
		identity += row.Summary + row.Content
		c.seen[identity]++
		identity += strconv.Itoa(c.seen[identity])
	}
	sum := sha256.Sum256([]byte(identity))
	row.Key = hex.EncodeToString(sum[:12])
	c.rows = append(c.rows, row)
}
