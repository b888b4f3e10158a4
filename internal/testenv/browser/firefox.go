package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// preferences stop a new profile from waiting on the internet, and send the
// page's console to standard output. None of them touches WebRTC.
const preferences = `
user_pref("app.normandy.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("devtools.console.stdout.content", true);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("termsofuse.bypassNotification", true);
`

// Firefox opens url, which must name its host by address, in a new Firefox
// that lives until the test ends. It returns at once, and the test cannot
// drive the page: have the page report to the test's server. The page's
// console goes to the log of a test that fails.
func Firefox(tb testing.TB, url string) {
	tb.Helper()
	requireIsolation(tb)
	program := testenv.Program(tb, "firefox-esr", "firefox")
	profile := tb.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600); err != nil {
		tb.Fatal(err)
	}
	cmd := exec.Command(program, "--headless", "--no-remote", "--profile", profile, url)
	cmd.Env = append(os.Environ(), append(homeIn(profile), "MOZ_CRASHREPORTER_DISABLE=1")...)
	runForTest(tb, "Firefox", cmd)
}
