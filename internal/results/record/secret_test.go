package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"pgregory.net/rapid"
)

func TestHideCommand(t *testing.T) {
	// What is between < and > is the secret.
	for _, line := range []string{
		`--kenvs 'A=1,MY_TOKEN=<a,b;C=d -e>,UCX_TLS=sm,self'`,
		`--kenvs='apiKey=<"a, B=c"> UCX_IB_PKEY=0x8001'`,
		`--kenvs-dim 'LICENSE_KEY=<[a,b]>'`,
		`--kenvs 'OMPI_MCA_mca_base_env_list=PGPASSWORD=<a>;UCX_TLS=rc'`,
		`mpirun -x 'APPKEY=<a b,C=d>' -x MY_TOKEN -np 2 --mca mca_base_env_list 'AWS_SECRET_ACCESS_KEY=<a/b==>;B=2'`,
		`mpirun -genv MYSQL_PWD '<-a>' --mca orte_precondition_transports <a> -genv UCX_IB_PKEY 0x8001 gobench`,
		`srun --export=SLURM_JWT=<a>,B=2 --export ALL,DB_PASS=<a>,B=2`,
		`agent --api-key <a> --password=<a> --token-file /etc/t --no-auth gobench`,
		`--wrapper-args '-x "A_TOKEN=<a -b>" -genv A_TOKEN <a> --token <"a b"> -x A_TOKEN=<a> -np 2'`,
		`--wrapper-args '--token=<a> -np 2' --wrapper 'curl -H "Authorization: Bearer <a>'`,
		`http://me:<p@ss>@host:80/a ftp://me:<a/b>@host https://<abcdefghij0123456789>@host https_proxy=me:<a>@host:3128`,
		`'https://host/a?access_token=<a>&b=2' --label key=<0123456789abcdef>`,
		`URL=https://bob@corp.com:<a>@host/x https://bob:<12a/f>@host/x https://bob:<1234567/f>@host https://bob:</a/b@c>@host`,
		`A=http://host:80,B=http://me:<a/b>@host 'https://host/a?sig=<a>&b=2' 'https://host/a?b=2&sig=<a>' GITHUB_PAT=<a> GH_PAT_CI=<a>`,
		`'CFG={"password":<"a,b:c}">,"n":1}' 'CFG={user:me,password:<a,b>}' 'CFG={"a": [{"apiKey": <"a">}], "auth": "none", "secrets": <{"db": "a"}>}'`,
		`--wrapper-args '-x "CFG={\"password\":<\"a,b\">}" -np 2'`,
		`curl -H 'Authorization: Basic <a>' --header 'X-Api-Key:<a b>' -u 'bob:<a b>' --user=me@corp.com:<1234> -ubob:<a> 'H=Authorization: Basic <a>'`,
		`--wrapper-args "-H 'Authorization: Basic <a>' -H 'Cookie: <a=b; c=d>' -u bob:<a> --proxy-user 'bob:<a b>' -H 'Authorization: Bearer <a>' -np 2"`,
		`--wrapper-args 'A_TOKEN=<a;b=c> -x MY_TOKEN=<ab;cd==> -x MY_TOKEN=<a,b=c> --export DB_PASS=<a>,B=2' --mca mca_base_env_list 'A_TOKEN=<a;b==>;B=2'`,
		`--kenvs PAT_RT_EXPERIMENT=trace,CRAYPAT_ROOT=/opt,PATH=/bin,PATTERN=a,SIG=15 --signal=B:USR1@60 --kargs pat=stride 'CFG={"keys":10,"tls":"rc"}'`,
		`mpirun -H auth1:4,auth2:4 -H n1:2 docker run -u 1000:1000 srun -u docker://ubuntu ssh://git@host:22/a@b 'unknown key: a, bad token: b'`,
		`--wrapper-args '-H auth1:4,auth2:4 -u 1000:1000 --user $(id -u):$(id -g) -H "Accept: text/plain" -u ./a.out'`,
		`--kenvs UCX_IB_PKEY=0x8001,MV2_DEFAULT_PKEY=0x7fff,NCCL_IB_P_KEY=32769,OMPI_MCA_btl_openib_pkey=0x8001,UCX_RKEY_PTR_SEG_SIZE=512k`,
		`--kenvs MV2_CREDIT_PRESERVE=10,OMP_WAIT_POLICY=passive,CACHE_BYPASS=l2,AUTHOR=me,PWD=/home,USE_TOKEN=1,FI_MR_KEY_SIZE=8,KEYBOARD=us`,
		`--label pass=second --label key=a --kargs passes=1000,keys=1000000`,
		`http://host:8080/a@b ssh://git@host docker://ubuntu:22.04@sha256:ab http://[::1]:80 me@host:/path DATA_URI=file:///a`,
	} {
		want := line
		for strings.Contains(want, "<") {
			want = want[:strings.Index(want, "<")] + Redacted + want[strings.Index(want, ">")+1:]
		}
		words, _ := shellquote.Split(strings.NewReplacer("<", "", ">", "").Replace(line))
		wanted, _ := shellquote.Split(want)
		if got := HideCommand(words); len(got) == 0 || !reflect.DeepEqual(got, wanted) {
			t.Errorf("got  %q\nwant %q", got, wanted)
		}
	}
}

func TestNoSecretIsWritten(t *testing.T) {
	const marker = "XYZZY"
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`([A-Z]{3,5}_)?(TOKEN|Secret|password|API_KEY|JWT)(_2)?`).Draw(t, "name")
		secret := marker + rapid.StringMatching(`[a-z0-9 ,;&=:@/+$<é-]{0,12}`).Draw(t, "middle") + marker
		bare := marker + rapid.StringMatching(`[a-z0-9:@+_-]{0,12}`).Draw(t, "bare") + marker
		r := New([]string{
			"gobench", "--kenvs", fmt.Sprintf(`A=1,%s="%s",B=2`, name, secret),
			"--wrapper-args", shellquote.Join("-x", name+"="+secret, "-genv", name, secret, "--"+name, secret),
		}, "table", map[string]string{name: secret})
		r.Error = "cannot reach https://me:" + bare + "@host"
		r.Env["OMPI_MCA_mca_base_env_list"] = "A=1;" + name + "=" + bare + ";B=2"
		r.Parts = []Part{{Command: []string{"env", name + "=" + secret, "mpirun", "-genv", name, secret, "--" + name + "=" + secret}}}
		r.Results = []Result{{Params: Values{"$" + name: Text(secret), "$B": Text("2")}, Warnings: []string{r.Error}}}
		var out bytes.Buffer
		var got Record
		if err := r.WriteJSON(&out); err != nil || json.Unmarshal(out.Bytes(), &got) != nil || strings.Contains(out.String(), marker) {
			t.Fatalf("%v\n%s", err, &out)
		}
		if !bytes.Equal(HideSecrets(out.Bytes()), out.Bytes()) || !reflect.DeepEqual(r.Results[0].WithoutSecrets(), &got.Results[0]) {
			t.Fatalf("a second pass, or the result alone, differs from %s", &out)
		}
		if !strings.HasSuffix(got.Env["OMPI_MCA_mca_base_env_list"], ";B=2") || got.Results[0].Params["$B"] != Text("2") {
			t.Fatalf("too much is hidden in %s", &out)
		}
	})
}

func TestHideSecretsKeepsJSONValid(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"TOKEN", "=", `"`, "'", `\`, " ", "-", "--", "[", ",", "://", ":", "@", "é", "\n", "-genv "}))
	rapid.Check(t, func(t *rapid.T) {
		a, b := strings.Join(pieces.Draw(t, "a"), ""), strings.Join(pieces.Draw(t, "b"), "")
		data, _ := json.Marshal(map[string][]string{"command": {a, b}, a: {b}})
		HideSecrets(data[:rapid.IntRange(0, len(data)).Draw(t, "cut")])
		if got := HideSecrets(data); !json.Valid(got) {
			t.Fatalf("%s became %s", data, got)
		}
	})
}

func TestReleasedRecordsAreNotChanged(t *testing.T) {
	paths, _ := filepath.Glob("../../../testdata/records/format1/runs/*")
	if len(paths) == 0 {
		t.Fatal("no records")
	}
	for _, path := range paths {
		if data, err := os.ReadFile(path); err != nil || !bytes.Equal(HideSecrets(data), data) {
			t.Errorf("%s: changed, or %v", path, err)
		}
	}
}
