package secret

import "strings"

// This file is the data: which names sound like a secret, and which shapes are one under any name.

// A name is judged by its last word first, so that --token-file and MAX_TOKENS hold no secret.
var (
	// These can also be the end of a word, as in PGPASSWORD.
	secretEndings = strings.Fields(`password passwd passphrase secret token apikey accesskey secretkey privatekey
		encryptionkey signingkey masterkey passcode credential credentials authorization sshpass storepass keypass`)

	// These mean a secret after another word, as in STRIPE_KEY. Alone, they need a value that looks random.
	secretWords = strings.Fields(`key pass pwd pw auth pat sig signature jwt bearer salt`)

	// These always need a value that looks random, since INPUT_TOKENS is a count.
	weakWords = strings.Fields(`keys secrets tokens passwords cookie`)

	// These say something about a secret, as in --secret-name, and are none.
	describingWords = strings.Fields(`file files path dir url uri endpoint host name names id ids arn ref type env var
		header prefix pattern format command cmd helper stdin version expiry expires at ttl limit length count budget`)

	// These leave it to the word before them, as in SECRET_KEY_BASE.
	neutralWords = strings.Fields(`base value prod production staging dev live`)

	// After one of these, the last word means something else, as in SORT_KEY or --no-password.
	harmlessQualifiers = strings.Fields(`sort primary foreign partition hash range cache public pub lookup group row index
		order object item project issue space translation routing idempotency hot short map dedupe unique parent field
		column metadata tag label next page continuation max min num eos bos pad stop first second last single multi one
		no with without show use ask skip has is need needs require requires prompt print allow enable disable
		check verify`)

	// These stand where a value would, and are none.
	harmlessValues = strings.Fields(`true false null none nil undefined yes no on off required optional string str
		is was has must requires flag option argument and or to for in not include omit same-origin core.hookspath`)

	// These come before a name whose value is the next word, as in "setx API_KEY value".
	setters = []string{" set ", "setx ", "setenv ", "set -x ", "set -gx ", "set -Ux ", "/:"}

	// These come before the secret in an Authorization header.
	schemes = strings.Fields(`bearer basic token bot apikey digest negotiate oauth key`)
)

const (
	// operand is the value of a flag, with or without quotes around it.
	operand = `(?:'([^'$\n][^'\n]*)'|"([^"$\x60\\\n]+)"|([^\s'"$\x60\\;&|<>()-][^\s'"$\x60\\;&|<>()]*))`
	// sameCommand passes over arguments, up to the next.
	sameCommand = `(?:[^\n;&|]*? )?`
	// takesPassword is a pipe into a program that reads a secret from it.
	takesPassword = ` *\| *(?:sudo -S|` + sameCommand + `(?:--password-stdin|--with-token|secret (?:set|put))\b)`
	// cookies is the value of a Cookie header.
	cookies = `([\w.-]+=[^\s'"$\x60\\;]+(?:; ?[\w.-]+=[^\s'"$\x60\\;]+)*)`
	// userPassword is name:password, with or without quotes around it.
	userPassword = `(?:'[^\s':]*:([^'$\n][^'\n]*)'|"[^\s":]*:([^"$\x60\\\n]+)"|[^\s'":]*:([^\s'"$\x60\\;&|<>()]+))`
)

// shapes are regular expressions that start with a literal of two bytes or more, at the start of a word.
// The secret is the group that matched, or else the whole match.
var shapes = []string{
	// Tokens that name their issuer.
	`eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`,
	`sk-(?:ant-|proj-|or-|svcacct-|admin-)[\w-]{16,}`,
	`sk-[A-Za-z0-9]{20,}`,
	`sk_(?:live|test)_[A-Za-z0-9]{16,}`,
	`rk_(?:live|test)_[A-Za-z0-9]{16,}`,
	`whsec_[A-Za-z0-9]{16,}`,
	`gh[pousr]_[A-Za-z0-9]{20,}`,
	`github_pat_\w{20,}`,
	`glpat-[\w-]{16,}`,
	`xox[a-z]-[A-Za-z0-9-]{10,}`,
	`xapp-\d-[A-Za-z0-9-]{10,}`,
	`AKIA[A-Z0-9]{16}\b`,
	`ASIA[A-Z0-9]{16}\b`,
	`AIza[\w-]{30,}`,
	`ya29\.[\w-]{20,}`,
	`GOCSPX-[\w-]{20,}`,
	`npm_[A-Za-z0-9]{30,}`,
	`pypi-AgE[\w-]{30,}`,
	`hf_[A-Za-z0-9]{30,}`,
	`gsk_[A-Za-z0-9]{30,}`,
	`xai-[A-Za-z0-9]{30,}`,
	`SG\.[\w-]{16,}\.[\w-]{16,}`,
	`dop_v1_[a-f0-9]{30,}`,
	`dckr_pat_[\w-]{20,}`,
	`shpat_[a-f0-9]{30,}`,
	`sbp_[a-f0-9]{30,}`,
	`lin_api_[A-Za-z0-9]{30,}`,
	`hvs\.[\w-]{24,}`,
	`PRIVATE KEY-----(?:\s|\\n)*([A-Za-z0-9+/=]{16,}(?:(?:\r?\n|\\n)[A-Za-z0-9+/=]+)*)`,

	// Addresses that hold a secret.
	`://[^\s/:@'"[(]*:([^\s/'"$\x60\\<{][^\s/'"\x60\\]*)@`,
	`://[\w.-]+:(\d*[A-Za-z+][\w+=.-]*/[\w+=./-]*)@`,
	`://([A-Za-z0-9_-]{24,})@`,
	`hooks.slack.com/(?:services|workflows|triggers)/([\w/]+)`,
	`/api/webhooks/\d+/([\w-]+)`,
	`://[\w.:/-]*/(?:web)?hooks?/(?:[\w-]+/)*([A-Za-z0-9]{20,})`,
	`/bot(\d+:[\w-]{20,})`,

	// Headers, and programs whose flags have no telling name.
	`Bearer ([\w.~+/=-]*\d[\w.~+/=-]{6,}|[\w.~+/=-]{6,}\d[\w.~+/=-]*)`,
	`Cookie: *` + cookies,
	`cookie: *` + cookies,
	`curl (?:(?:[^\n;&|]|\\\n)*? )?(?:-[a-zA-Z]*u ?|--user[ =])` + userPassword,
	`curl ` + sameCommand + `(?:-b|--cookie) ['"]?` + cookies,
	`https? ` + sameCommand + `(?:-a|--auth) ` + userPassword,
	`echo (?:-n )?` + operand + takesPassword,
	`printf (?:['"]?%s(?:\\n)?['"]? )?` + operand + takesPassword,
	`sqlcmd ` + sameCommand + `-P ?` + operand,
	`zip ` + sameCommand + `-P ` + operand,
	`unzip ` + sameCommand + `-P ` + operand,
	`ldap[a-z]+ ` + sameCommand + `-w ` + operand,
	`mysql\w* ` + sameCommand + `-p` + operand,
	`mariadb ` + sameCommand + `-p` + operand,
	`mongo(?:sh|dump|restore)? ` + sameCommand + `-p ` + operand,
	`sshpass -p ?` + operand,
	`login ` + sameCommand + `-p ` + operand,
	`redis-cli ` + sameCommand + `-a ` + operand,
	`secret set ` + sameCommand + `(?:-b|--body)[ =]` + operand,
	`pass(?:in|out|word)? pass:([^\s'"$\x60\\;&|<>()]+)`,
	`<password>([^<\s$]+)</`,
	`PASSWORD '([^'$\n]+)'`,
	`IDENTIFIED BY '([^'$\n]+)'`,
}
