const HELP = `Drives a headless Chrome. The page stays open for your later commands. In a comparison it ends with the script.

  browser open URL          load a page, waiting up to a minute for its server
  browser snapshot          the page as text, with a ref for each element
  browser click TARGET      TARGET is a ref (e5), a CSS selector or 'text=Save'
  browser fill TARGET TEXT  also: type TEXT, press KEY, hover TARGET, select TARGET VALUE
  browser expect TEXT       wait until the page shows TEXT
  browser eval JS           print the value of an expression
  browser screenshot FILE   save a PNG, outside the repository; also --full-page
  browser console           messages and uncaught errors
  browser requests          failed requests and API calls
  browser resize W H        1280 720 at first
  browser close             forget cookies and storage

What cannot be done in 10 seconds exits with 1, such as a click on a covered element. A whole script:

  set -e; npm run dev >/dev/null 2>&1 &
  browser open http://localhost:5173; browser click '#buy'; browser expect 'Thank you'

Playwright's other commands work too: browser --help all, browser COMMAND --help`;

const NO_CHROME = `This machine has no Chrome or Chromium. A maintainer can install one, in a workflow with this step before Goalkeeper's: - uses: browser-actions/setup-chrome@v2`;

/**
 * Chrome calls its maker's hosts unasked, which a closed network would report as refused, so only pages get the proxy,
 * and not for autofill. Chrome's own sandbox cannot always start inside Goalkeeper's.
 */
const PRINT_CONFIG = `const [executablePath, outputDir] = process.argv.slice(1);
const { https_proxy: server, no_proxy: direct = "" } = process.env;
const bypass = direct + ",content-autofill.googleapis.com";
const launchOptions = { executablePath, chromiumSandbox: false, args: ["--no-proxy-server"] };
const contextOptions = { ignoreHTTPSErrors: true, proxy: server ? { server, bypass } : undefined };
const browser = { browserName: "chromium", launchOptions, contextOptions };
JSON.stringify({ browser, outputDir, timeouts: { action: 10000 }, allowUnrestrictedFileAccess: true })`;

/**
 * The `browser` command, over Playwright's command line. It needs `request` and `answer`, the two files through which it
 * asks Goalkeeper for the installation, and `state`, a folder of its own. Exit code 127 says that nothing was tried.
 */
export const BROWSER_SCRIPT = String.raw`
case "$*" in '' | help | -h | --help) cat <<'END'; exit ;;
${HELP}
END
  '--help all') set -- --help ;;
esac
fail() { echo "$2" >&2; exit "$1"; }

for name in "$CHROME_BIN" google-chrome chrome chromium chromium-browser \
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome' ~/.cache/ms-playwright/chromium-*/*/chrome; do
  chrome=$(command -v "$name") && break
done
[ -n "$chrome" ] || fail 127 "${NO_CHROME}"
[ -e "$answer" ] || : > "$request" || exit 127
until [ -e "$answer" ]; do sleep 0.2; done
. "$answer"
[ -z "$failure" ] || fail 127 "$failure"

unset NODE_OPTIONS NODE_USE_ENV_PROXY
export XDG_CACHE_HOME=$state XDG_CONFIG_HOME=$state PLAYWRIGHT_DISABLE_FORCED_CHROMIUM_PROXIED_LOOPBACK=1
cli() { "$node" "$playwright/lib/tools/cli-client/cli.js" --raw "$@" 2>&1; }

# Playwright would detach its daemon, which would then outlive a command that has no sandbox.
serve() {
  # The path of a socket has to be short. Through a link, the profile is still deleted with the checkout.
  link=$(mktemp -u /tmp/browser.XXXXXX) && ln -s "$state" "$link" && export TMPDIR=$link
  exec "$node" "$playwright/lib/entry/cliDaemon.js" --config "$state/config.json"
}
start() {
  mkdir -p "$state" && "$node" -p '${PRINT_CONFIG}' "$chrome" "$state" > "$state/config.json"
  output=$(sed '/^Daemon listening/q' < <(exec 2>&1 </dev/null; serve))
  [[ $output == *'Daemon listening'* ]] || fail 127 "$chrome did not start: $output"
}

# Runs Playwright's command, and again for some seconds while it fails with these words.
retry() {
  local deadline=$((SECONDS + $1)) words=$2
  shift 2
  until output=$(cli "$@"); do
    [[ $output == *"$words"* && $SECONDS -le $deadline ]] && sleep 0.2 && continue
    [[ $output != *'is not open'* ]] || fail 1 'No page is open. Run: browser open URL'
    # The count of Playwright's own tries differs by chance, and a comparison would show that.
    fail 1 "$(awk '{ sub(/^ +/, "") } !/^(###|[0-9]+ × |- retrying|- waiting [0-9])/ && !seen[$0]++' <<< "$output")"
  done
}

case $1 in
  open)
    cli tab-list >/dev/null || start
    [ $# = 1 ] || retry 60 ERR_CONNECTION_REFUSED goto "${'$'}{@:2}" ;;
  expect)
    [ $# = 2 ] || fail 2 'Usage: browser expect TEXT'
    until retry 10 'context was destroyed' eval document.body.innerText --format=string; [[ $output == *"$2"* ]]; do
      [ $SECONDS -le 10 ] || fail 1 "The page does not show \"$2\". It shows: $(head -c 1000 <<< "$output")"
    done ;;
  screenshot)
    [[ $2 == *.png ]] || fail 2 'Usage: browser screenshot FILE.png [TARGET] [--full-page]'
    retry 10 'does not match any' screenshot --filename "${'$'}{@:2}" ;;
  *)
    retry 10 'does not match any' "$@"
    grep -v -e '^- \[Snapshot\](' -e '^$' <<< "$output" || true ;;
esac
`;
