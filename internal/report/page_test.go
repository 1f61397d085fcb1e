package report_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/refract/refract/internal/oracle"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/triage"
)

var screenshots = flag.String("screenshots", "", "a folder to keep pictures of the page in")

// campaign returns so many findings from ten hours. The first is hostile, and the second has pictures.
func campaign(t *testing.T, findings int) (dir string, s report.Summary) {
	dir = t.TempDir()
	s = report.Summary{Seconds: 36000, Variants: 1234567, Waiting: 2, Targets: map[string]report.Counts{
		"spirv-opt": {Jobs: 9000, Validated: 8000, Compared: 7000, Unsupported: 1000},
	}}
	for i := range findings {
		f := finding()
		f.ID, f.Hits, f.Finished = fmt.Sprintf("%03d", i+1), 1+i*7%11, true
		f.FoundAt = s.Seconds * float64(i*i) / float64(findings*findings)
		if i > 0 {
			f.Target = []string{"cmd=/a/very/long/path/to/the/build/of/today/mycc -O2 {in} -o {out}", "spirv-opt"}[i%2]
			kind := []oracle.Kind{oracle.Crash, oracle.WrongResult, oracle.Hang}[i%3]
			f.Symptom = oracle.Symptom{Kind: kind, Detail: "it broke"}
		}
		s.Findings = append(s.Findings, f)
	}
	s.Findings[1].Merged, s.Findings[2].Known, s.Findings[3].State = []string{"7777"}, "bug 12", triage.Fixed

	var picture bytes.Buffer
	folder := filepath.Join(dir, report.Dir("002"))
	err := errors.Join(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 32, 32))), os.MkdirAll(folder, 0o700),
		os.WriteFile(filepath.Join(dir, "private"), []byte("secret"), 0o600),
		os.Symlink("../../private", filepath.Join(folder, "link")))
	for name, data := range map[string][]byte{
		report.ExpectedFile: picture.Bytes(), report.ActualFile: picture.Bytes(),
		report.DifferenceFile: picture.Bytes(), report.MarkdownFile: []byte(storedReport),
		"repro.sh": []byte("exit 1"), "huge.spv": make([]byte, 9<<20),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), data, 0o700))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir, s
}

const storedReport = "# Title\n\n- a\\_b in `c`\n\n## Diff\n\n````diff\n-old\n+new\n```\n````\n"

// A reader uses the page in Chromium.
type reader struct {
	*testing.T
	ctx context.Context
}

func (r reader) do(steps ...chromedp.Action[chromedp.Void]) {
	r.Helper()
	if err := chromedp.Do(r.ctx, steps...); err != nil {
		r.Fatal(err)
	}
}

// text returns the value of some JavaScript, once the page has dealt with the events so far.
func (r reader) text(expression string) string {
	r.Helper()
	settled := "new Promise(done => requestAnimationFrame(() => setTimeout(done)))" +
		".then(() => String(" + expression + "))"
	text, err := chromedp.Run(r.ctx, chromedp.Evaluate[string](settled, chromedp.EvalAwaitPromise))
	if err != nil {
		r.Fatalf("%s: %v", expression, err)
	}
	return text
}

func (r reader) sees(expression, want string) {
	r.Helper()
	if got := r.text(expression); got != want {
		r.Errorf("%s is %.300q, and not %q", expression, got, want)
	}
}

func (r reader) goTo(hash string) { r.text(fmt.Sprintf("location.hash = %q", hash)) }

func (r reader) press(selector, keys string) {
	r.Helper()
	r.text(fmt.Sprintf("$(%q).focus()", selector))
	r.do(chromedp.KeyEvent(keys))
}

func (r reader) screenshot(name string) {
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(r.ctx, chromedp.CaptureScreenshot())
	if err := errors.Join(err, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600)); err != nil {
		r.Fatal(err)
	}
}

func open(t *testing.T, dir string, s report.Summary) reader {
	page, err := s.HTML(dir)
	path := filepath.Join(t.TempDir(), report.PageFile) // away from the findings, as it must need nothing else
	if err := errors.Join(err, os.WriteFile(path, page, 0o600)); err != nil {
		t.Fatal(err)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.NoSandbox, chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(5*time.Minute), chromedp.StartTimeout(5*time.Minute))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	r := reader{t, ctx}
	r.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate("file://"+path))
	return r
}

const listedIDs = `[...$("#findings").tBodies[0].rows].map(row => row.dataset.id)`

func TestPageInChromium(t *testing.T) {
	dir, summary := campaign(t, 1000)
	browser := open(t, dir, summary)
	for _, task := range []struct {
		name string
		do   func(reader)
	}{
		{"first screen", readsFirstScreen}, {"filter and sort", filtersAndSorts}, {"links", followsLinks},
		{"one finding", takesAFinding}, {"hostile text", seesOnlyText}, {"phone", readsOnAPhone},
	} {
		t.Run(task.name, func(t *testing.T) {
			r := reader{t, browser.ctx}
			r.goTo("")
			task.do(r)
		})
	}
}

func readsFirstScreen(r reader) {
	r.screenshot("overview")
	r.sees(`$("header .new").textContent`, "998 new")
	r.sees(`$("#caption").textContent.includes("after 9 h 58 min of 10 h.")`, "true")
	r.sees(`[...document.querySelectorAll("text.time")].map(label => label.textContent)`, "0 h,2 h,4 h,6 h,8 h,10 h")
	r.sees(`$(".plot").getBoundingClientRect().bottom < innerHeight`, "true")
	r.sees(`$("tr[data-id='003'] .target").textContent`, "mycc -O2")
	const hangs = `a[data-target="mycc -O2"][data-filter="kind:hang"]`
	r.sees("$(`"+hangs+"`).text", "167 hang")
	r.press(hangs, kb.Enter)
	r.sees(`$("#shown").value`, "167 of 1000 shown")
}

func filtersAndSorts(r reader) {
	r.goTo("?q=spirv-opt+WRONG-result+")
	r.sees(`$("#shown").value`, "167 of 1000 shown")
	r.press("#filter", kb.End+"00")
	r.sees(listedIDs, "002,008,200,500,800")
	r.press("th[data-key=hits] button", kb.Enter+kb.Enter)
	r.sees("location.hash", "#?q=spirv-opt+WRONG-result+00&sort=-hits")
	r.do(chromedp.Reload())
	r.sees(listedIDs, "002,200,500,008,800")
	for filter, want := range map[string]string{
		"is:new 00 hang": "006,009,300,600,900", "is:known": "003", "is:fixed": "004", "no such word": "",
	} {
		r.goTo("?q=" + filter)
		r.sees(listedIDs, want)
	}
}

func followsLinks(r reader) {
	r.goTo("f7777?q=hang") // which does not list it
	r.sees(`document.title.slice(0, 4) + $("#notice").textContent.slice(0, 12)`, "002:Finding 7777")
	r.goTo("f4242")
	r.sees(`$("#finding h1").textContent`, "This campaign has no finding 4242")
	r.goTo("?q=hang")
	r.press("tr[data-id='501'] a", kb.Enter)
	r.sees("location.hash", "#f501?q=hang")
	r.press("#next", kb.Enter)
	r.sees("location.hash", "#f504?q=hang")
	r.do(chromedp.KeyEvent(kb.Escape))
	r.sees(`location.hash + " " + document.activeElement.closest("tr").dataset.id`, "#?q=hang 504")
}

func takesAFinding(r reader) {
	r.goTo("f002")
	r.sees(`[...document.images].map(image => image.naturalWidth)`, "32,32,32")
	r.sees(`[$("#report li").textContent, $("#report .added").textContent, $("#report pre").textContent]`,
		"a_b in c,+new,-old\n+new\n```\n")
	r.sees(`$("#copied").value`, "Only the finding's folder has huge.spv.")

	r.text(`addEventListener("copy", event => window.clipboard = event.clipboardData.getData("text/plain"))`)
	r.press("#copy", kb.Enter)
	r.sees(`$("#copied").value + window.clipboard`, "Copied."+storedReport)

	_, encoded, _ := strings.Cut(r.text(`$("#download").href`), ",")
	data, errData := base64.StdEncoding.DecodeString(encoded)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err := errors.Join(errData, err); err != nil {
		r.Fatal(err)
	}
	script, err := fs.Stat(archive, "002/repro.sh")
	if err != nil || script.Mode()&0o100 == 0 || len(archive.File) != 5 {
		r.Errorf("the download has %d files, and the script is %v: %v", len(archive.File), script, err)
	}
}

func seesOnlyText(r reader) {
	r.goTo("f001")
	r.sees(`$("#report").textContent.includes("</pre><script>alert(1)</script>")`, "true")
	r.sees(`document.querySelectorAll("script:not(.details)").length`, "1")
	r.sees(`[...document.querySelectorAll("#report h2")].map(heading => heading.textContent)`,
		"Command,Expected,Actual,Log,Module,How it was found")
}

func readsOnAPhone(r reader) {
	dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
	r.do(chromedp.EmulateViewport(375, 800), chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: dark})
		return err
	}))
	r.sees("getComputedStyle(document.body).backgroundColor", "rgb(17, 21, 26)")
	for _, place := range []string{"", "f001", "f002"} {
		r.goTo(place)
		r.screenshot("phone-" + place)
		r.sees("document.documentElement.scrollWidth <= innerWidth", "true")
	}
}
