package record

import (
	"regexp"
	"slices"
	"strings"
)

// Redacted stands in for a secret.
const Redacted = "REDACTED"

// A secret is known by its name or its place, never by its look. HideSecrets filters every document on
// its way to or from a workspace, so a new field is covered without a line here.
var (
	// stems are what every secretWord holds. They spare most texts the slower patterns.
	stems = []string{"key", "token", "secret", "pass", "pwd", "jwt", "cred", "auth", "cookie", "bearer", "sig", "pat", "vni", "precondition", "_uri"}
	// Open MPI's "precondition_transports" and Slingshot's VNIs are the job's keys to the fabric.
	secretWord = regexp.MustCompile(`^(.*(secret|passw|passphrase|passcode|credential).*|.*(key|token|pass|pwd|jwt|cred|auth|cookie|vni)s?|authorization|bearer|signature|precondition)\d*$`)
	// innocentWords look like secret ones. InfiniBand's partition, queue, local, remote and memory keys are numbers.
	innocentWords = []string{"pkey", "pkeys", "qkey", "lkey", "rkey", "rkeys", "mkey", "bypass", "compass", "multipass", "monkey", "oldpwd"}
	// aboutSecret are last words that make a name tell of a secret without holding it, as in TOKEN_FILE.
	aboutSecret = []string{"file", "path", "dir", "size", "len", "length", "count", "type", "mode", "method", "timeout", "sock", "index", "limit"}
	// plainNames are secret only with a long value: `--label pass=second` is none.
	plainNames = []string{"key", "keys", "pass", "pat", "tokens"}
	switches   = []string{"", "0", "1", "y", "n", "yes", "no", "on", "off", "true", "false", "none", "auto"}

	nameWord = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z0-9]+`)
	// named finds what may stand before a secret: `-genv NAME `, `--mca name `, `--name `, `{"name":` or `NAME=`.
	named = regexp.MustCompile(`(?:^|\s)--?(?:g?env|\w*mca)\s+(\w+)\s+|(?:^|\s)--?([\w-]+)\s+|[{,]` + fieldName + `|([\w.-]+)=`)
	// setter matches the flags that take a name and then a value.
	setter = regexp.MustCompile(`^--?(g?env|\w*mca)$`)
	// beforeList matches a text that a list of settings follows.
	beforeList = regexp.MustCompile(`(--export|env_list)\s+$`)

	// These match where a value ends: a word of a shell, a setting in gobench's own lists, one that is an argument
	// of its own, one in any text, or a field of JSON. The = that pads base64 begins no setting.
	endOfWord     = regexp.MustCompile(`^\s`)
	endOfSetting  = regexp.MustCompile(`^(,\s*|\s)\w+=`)
	endOfArgument = regexp.MustCompile(`^\s+([\w.-]+=[^=\s]|-)`)
	endInText     = regexp.MustCompile(`^([,;&\s]\s*[\w.-]+=[^=\s]|\s-)`)
	endOfField    = regexp.MustCompile(`^(,` + fieldName + `|\s*}([\s,;\]}"']|$))`)

	// A password may hold a slash, unless it then reads as a port and a path: host:8080/a@b.
	urlPassword = regexp.MustCompile(`((?:://|(?i:proxy)=)[^\s/:\[]*:)(?:[^\s/]*|(?:/?[^\s/\d]|/\d|\d+[^\s/\d,;]|\d{6})[^\s@]*(?:@[^\s/]*)?)@(sha256:)?`)
	urlToken    = regexp.MustCompile(`(https?://)[\w-]{20,}(:[^\s/]*)?@`)
	httpToken   = regexp.MustCompile(`\b((?:Bearer|(?i:authorization:\s*(?:basic|bearer|token)))\s+["']?)[^\s"']+`)

	// pairFlag finds the flags that take `user:password` or `Header: value`, and pair splits that argument.
	pairFlag = regexp.MustCompile(`(?:^|\s)(?:-[uUH]\s*|--(?:user|proxy-user|header)(?:=|\s+|$))`)
	pair     = regexp.MustCompile(`(?s)^(["']?)([A-Za-z_][\w.@+\\-]*)?:\s*(?:(?i:basic|bearer|token)\s+)?(.+)`)
	slots    = regexp.MustCompile(`^\d{1,4}(,|$)`) // of a host, as in mpirun -H node1:4
)

// fieldName is a name in JSON with its colon. A shell may have escaped or removed the quotes.
const fieldName = `\s*\\*["']?([\w.-]+)\\*["']?\s*:\s*`

func hasStem(s string) bool {
	if len(s) < len("key") { // as are most masks, of which a record has one for each rank
		return false
	}
	s = strings.ToLower(s)
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(s, stem) })
}

// secretName reports whether a variable, parameter or flag of this name may hold a secret.
func secretName(name string) bool {
	if !hasStem(name) || name == "PWD" {
		return false
	}
	words := nameWord.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	if len(words) == 0 || words[0] == "no" || slices.Contains(aboutSecret, words[len(words)-1]) {
		return false
	}
	for i, word := range words {
		innocent := slices.Contains(innocentWords, word) || i > 0 && slices.Contains(innocentWords, words[i-1]+word)
		// The address of a launcher's server is a way into the job.
		address := strings.HasPrefix(word, "uri") && (slices.Contains(words, "mca") || words[0] == "pmix")
		// GITHUB_PAT is a personal access token, but PAT_RT_EXPERIMENT is a setting of CrayPat.
		accessToken := word == "pat" && (i > 0 || len(words) == 1)
		if address || accessToken || !innocent && secretWord.MatchString(word) {
			return true
		}
	}
	return false
}

func isSecret(name, value string) bool {
	const longestPlain = 11
	return secretName(name) && !slices.Contains(switches, strings.ToLower(value)) &&
		(len(value) > longestPlain || !slices.Contains(plainNames, strings.TrimLeft(name, "-")))
}

// Hide returns the value of a variable, parameter, label or field without its secrets.
func Hide(name, value string) string {
	switch {
	case isSecret(name, value):
		return Redacted
	case strings.HasSuffix(strings.ToLower(name), "proxy"): // which may be a URL without a scheme
		return strings.TrimPrefix(hideIn("proxy="+value, endInText), "proxy=")
	}
	return hideIn(value, endInText)
}

// hideIn filters a text that may hold settings, flags and URLs. end finds the end of a setting's value,
// unless that setting is within another's value.
func hideIn(s string, end *regexp.Regexp) string {
	if strings.Contains(s, "@") {
		s = urlToken.ReplaceAllString(s, "${1}"+Redacted+"@")
		s = urlPassword.ReplaceAllStringFunc(s, func(url string) string {
			if strings.HasSuffix(url, "@sha256:") { // a container's tag and digest
				return url
			}
			return urlPassword.ReplaceAllString(url, "${1}"+Redacted+"@")
		})
	}
	if strings.Contains(s, ":") && strings.Contains(s, "-") {
		for _, m := range slices.Backward(pairFlag.FindAllStringIndex(s, -1)) {
			from, to := m[1], m[1]+valueLength(s[m[1]:], "", endOfWord)
			s = s[:from] + hidePair(s[m[0]:from], s[from:to]) + s[to:]
		}
	}
	if !hasStem(s) {
		return s
	}
	return hideNamed(httpToken.ReplaceAllString(s, "${1}"+Redacted), end)
}

// hidePair filters the argument of a pairFlag, which may be in quotes.
func hidePair(flag, word string) string {
	m := pair.FindStringSubmatch(word)
	if m == nil {
		return word
	}
	quote, name, value := m[1], m[2], m[3]
	isHeader := strings.Contains(strings.ToLower(flag), "-h")
	if strings.HasPrefix(value, "//") || isHeader && (!isSecret(name, value) || slots.MatchString(value)) {
		return word
	}
	if !strings.HasSuffix(value, quote) {
		quote = ""
	}
	return strings.TrimSuffix(word, value) + Redacted + quote
}

// hideNamed filters the values that follow a name. end is as for hideIn.
func hideNamed(s string, end *regexp.Regexp) string {
	var out strings.Builder
	done := 0
	for at := 0; ; {
		m := named.FindStringSubmatchIndex(s[at:])
		if m == nil {
			return out.String() + s[done:]
		}
		start, from := at+m[0], at+m[1]
		name := string(named.ExpandString(nil, "$1$2$3$4", s[at:], m))
		before := s[max(0, start-1):start]
		if name == "sig" && (before == "?" || before == "&") { // outside a URL it is a signal
			name = "signature"
		}
		at = from
		if !secretName(name) {
			continue
		}
		to := from
		switch {
		case s[start] == '{' || s[start] == ',':
			if strings.Contains(s[:from], "{") {
				to += valueLength(s[from:], "", endOfField)
			}
		case s[from-1] != '=':
			if !strings.HasPrefix(s[from:], "-") {
				to += valueLength(s[from:], "", endOfWord)
			}
		case before == `"` || before == "'":
			to += valueLength(s[from:], before, endInText)
		case before == "=" || before == ";":
			to += valueLength(s[from:], "", endInText)
		case before == " " && end == endInText && !beforeList.MatchString(s[:start]):
			to += valueLength(s[from:], "", endOfArgument)
		default:
			to += valueLength(s[from:], "", end)
		}
		if isSecret(name, strings.Trim(s[from:to], `"'`)) {
			out.WriteString(s[done:from] + Redacted)
			done, at = to, to
		}
	}
}

// valueLength returns how much of s is a value. It runs to the quote that was opened before its name, or
// else to the first end outside quotes and brackets.
func valueLength(s, opened string, end *regexp.Regexp) int {
	closing := ""
	for i := 0; i < len(s); i++ {
		switch c := s[i : i+1]; {
		case c == `\`:
			i++
		case c == closing:
			closing = ""
		case closing != "":
		case c == opened:
			return i
		case c == `"` || c == "'":
			closing = c
		case c == "[":
			closing = "]"
		case c == "{":
			closing = "}"
		case opened == "" && end.MatchString(s[i:]):
			return i
		}
	}
	return len(s)
}

// hideArgument filters a word of a command, given the words before it.
func hideArgument(before []string, word string) string {
	var flag, setting string
	if n := len(before); n > 0 {
		flag = before[n-1]
		if n > 1 && setter.MatchString(before[n-2]) && !strings.Contains(flag, "=") {
			setting = flag
		}
	}
	if flag != "" && pairFlag.FindString(flag) == flag {
		word = hidePair(flag, word)
	}
	name, value, assigns := strings.Cut(word, "=")
	isFlag := strings.HasPrefix(word, "-")
	switch {
	case setting != "":
		return Hide(setting, word)
	case isFlag && assigns && !strings.ContainsAny(name, " \t") && !strings.HasPrefix(flag, "--wrapper"):
		if isSecret(name, value) {
			return name + "=" + Redacted
		}
		return name + "=" + hideArgument([]string{name}, value)
	case strings.HasPrefix(flag, "--kenvs") || strings.HasPrefix(flag, "--kargs"):
		return hideIn(word, endOfSetting)
	case strings.HasPrefix(flag, "--wrapper"):
		return hideIn(" "+word, endInText)[1:] // its first word is an argument as the others are
	case flag == "--export":
	case !isFlag && strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && isSecret(flag, word):
		return Redacted
	case assigns && !strings.ContainsAny(name, " \t/") && isSecret(name, value):
		return name + "=" + Redacted
	}
	return hideIn(word, endInText)
}

// HideCommand returns the words of a command without their secrets.
func HideCommand(words []string) []string {
	hidden := make([]string, len(words))
	for i, word := range words {
		hidden[i] = hideArgument(words[:i], word)
	}
	return hidden
}
