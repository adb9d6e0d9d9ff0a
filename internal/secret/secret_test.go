package secret

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// Each secret stands between « and ».
var withSecrets = []string{
	`API_KEY=«plum7» PGPASSWORD=«pear» psql orders`,
	`export STRIPE_KEY="«two words»"; DB_PASS='«pa$$word»' make`,
	`SECRET_KEY_BASE=«abc» MYSQL_PWD=«a\&b» run&&ls`,
	`$env:GH_TOKEN = "«plum»"`,
	`echo "TOKEN="«plum» > f`,
	`echo ${TOKEN:-«plum»}`,
	`TOKEN="«plum»$(cat rest)"`,
	`KEY=«a81f7c02d9e34b65» run`,
	`ship --token «plum» --api-key=«pear» --password '«a b»' -ClientSecret «fig» now`,
	"ship --token \\\n  «plum»",
	`curl -H 'Authorization: Bearer «plum»' -H "x-api-key: «pear»" -H "Cookie: «a=b; c=d»" host`,
	`http host X-Auth-Token:«plum»`,
	`curl -su me:«plum» 'https://me:«p@ar»@host/?a=1&token=«fig»&key=«kiwi»&b=2'`,
	`psql postgres://me:«plum»@db/shop -c "ALTER USER me PASSWORD '«pear»'"`,
	`curl -d '{"user":"me","password":"«plum»"}' -d "{\"apiKey\": \"«pear»\"}" host`,
	`python3 -c "connect(password='«plum»', token = '«pear»')"`,
	`mysql -u me -p«plum» shop; sshpass -p '«pear»' ssh host; docker login -u me -p «fig»`,
	`aws configure set aws_secret_access_key «/K7MDENG/bPxRfi+CY»`,
	`npm config set //host/:_authToken «plum»`,
	`sed -i "s/^TOKEN=.*/TOKEN=«plum»/" .env; curl https://chat.example/hooks/«a1b2c3d4e5f6g7h8i9j0k»`,
	`curl https://hooks.slack.com/services/«T01/B02/plum»`,
	"Expired: «eyJ" + "hbGciOiJub25lIn0.eyJzdWIiOiJtZSJ9.c2ln», «ghp_" + strings.Repeat("a1", 18) + "» and «sk-" + "ant-" + strings.Repeat("b2", 12) + "».",
	"echo '-----BEGIN RSA PRIVATE KEY" + "-----\n«" + strings.Repeat("QUJD", 16) + "\nQUJD»\n-----END RSA PRIVATE KEY-----'",
	`TOKEN_GITHUB=«a81f7c02d9e3» API_KEY_OLD=«b81f7c02d9e3» API_KEYS=«c81f7c02d9e3,d2» PASSCODE=«plum» run`,
	"setx API_KEY «plum»; set -x DB_PASSWORD «pear»; ship --token\t«fig»",
	`echo «plum» | docker login -u me --password-stdin; printf '%s' "«pear»" | gh auth login --with-token`,
	`echo '«plum»' | sudo -S ls; sqlcmd -U sa -P «pear»; unzip -P «fig» a.zip; http -a me:«kiwi» host`,
	`curl -b '«sid=plum»' s3://me:«K7MD/bPx+CY»@host -d '<password>«pear»</password>'`,
	`Permission to use Bash with command ship --token=«plum» has been denied.`,
}

var nearMisses = []string{
	`ship --token-file conf/deploy.txt --password-stdin --no-password host --token --verbose`,
	`SORT_KEY=name MAX_TOKENS=4096 PASS=0 PWD=/srv KEY=name USE_TOKEN=maybe run`,
	`TOKEN=$TOKEN API_KEY="${API_KEY}" SECRET="$(cat .secret)" PASSWORD='${{ secrets.X }}' run --token "$t"`,
	`curl -H "Authorization: Bearer $TOKEN" https://me:$PASS@host:8080/a@b -u "me:$PASS"`,
	`SECRET=secrets/prod.env SSH_KEY=~/.ssh/id GOOGLE_CREDENTIALS=/etc/key; cat $SECRET`,
	`grep "API_KEY=" .env && echo "found"`,
	`bash -c 'grep "TOKEN=" a; rm "b"'`,
	`grep password: config2.yaml; npm run secret:scan; sort --key 2; gh auth login --with-token < f`,
	`python3 -c "secret=open('a.txt').read(); token = other; key=lambda x: x"`,
	`git cherry-pick 3f9c2ab47d1e8f60b5a4c3d2e1f0a9b8c7d6e5f4; git checkout task-0123456789abcdefghijklmn`,
	`echo ${TOKEN:+set} ${TOKEN:0:4}; mysql -p shop; mkdir -p a`,
	`sed -n 's/^TOKEN=//p' .env | grep -E '://[^:]+:[^@]+@'; echo "---credentials follow"; sh .claude/hooks/checkeverythingbeforeacommit`,
	`TOKEN_URL=https://host/oauth2/token INPUT_TOKENS=4096 TOKEN_STYLE=short get --secret-name shop-db-2026`,
	`echo "$TOKEN" | docker login --password-stdin; echo plum | grep -S a; curl -b jar.txt host:80/a@b`,
	`SyntaxError: Unexpected token: else`,
	`{"error":"forbidden","token":12345678,"has_token":"never"}`,
	`Permission to use Bash with command gh auth status --token has been denied.`,
}

// dollars would have an expansion in a shell, which no password is meant to have.
const dollars = `PASSWORD="«pa$$word»" DB_PASS=«pa$$word» run`

// prose is no command, so its apostrophe opens no quote.
const prose = "can't connect\npassword: «plum»\nwith password='«a b»'"

var marked = regexp.MustCompile(`«[^»]*»`)

func unmarked(text string) string { return strings.NewReplacer("«", "", "»", "").Replace(text) }

func TestMask(t *testing.T) {
	for _, text := range slices.Concat(withSecrets, nearMisses, []string{prose, dollars}) {
		want := marked.ReplaceAllString(text, Masked)
		if got := Mask(unmarked(text)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if got := Mask(want); got != want {
			t.Errorf("masked twice: %s", got)
		}
	}
}

// structure lists the kinds of a command's statements, words and expansions.
func structure(command string) (kinds string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return "", err
	}
	for node := range syntax.Preorder(file) {
		kinds += fmt.Sprintf("%T ", node)
	}
	return kinds, nil
}

func TestACommandParsesAsItDid(t *testing.T) {
	texts := append(withSecrets, nearMisses...)
	for _, first := range texts {
		for _, second := range texts {
			command := unmarked(first + " && " + second)
			want, err := structure(command)
			if got, _ := structure(Mask(command)); err == nil && got != want {
				t.Errorf("%s\nbecame\n%s", command, Mask(command))
			}
		}
	}
}

func TestMaskJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"api_key":"plum","agent":"bro"}`:              `{"api_key":"MASKED","agent":"bro"}`,
		`{"password": 123456, "max_tokens": 123456}`:    `{"password": "MASKED", "max_tokens": 123456}`,
		`{"paths":["a","db://me:plum@host"]}`:           `{"paths":["a","db://me:MASKED@host"]}`,
		`{"run":"TOKEN=\"a\\\"b\" ls"}`:                 `{"run":"TOKEN=\"MASKED\" ls"}`,
		`{"name":"API_KEY","value":"plum"}`:             `{"name":"API_KEY","value":"MASKED"}`,
		`{"key":"colour","value":"plum","token":false}`: `{"key":"colour","value":"plum","token":false}`,
		`{"token":"plum"`:                               `{"token":"MASKED"`,
		``:                                              ``,
	} {
		if got := MaskJSON(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzMask(f *testing.F) {
	for _, text := range append(withSecrets, nearMisses...) {
		f.Add(unmarked(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		quoted, _ := json.Marshal(map[string]string{"text": text})
		if masked := MaskJSON(string(quoted)); !json.Valid([]byte(masked)) {
			t.Errorf("%s became %s", quoted, masked)
		}
		if masked := Mask(text); masked != text && !strings.Contains(masked, Masked) {
			t.Errorf("%q became %q", text, masked)
		}
	})
}
