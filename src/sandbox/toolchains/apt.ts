/** apt keeps the machine's sources and keys, and gets private state and none of the machine's hooks. */
const PRIVATE_APT = `
state=$TOOLS/apt
mkdir -p "$state"/{lists,archives}/partial "$ROOT"
cat > apt.conf <<END
#clear APT::Update;
#clear DPkg;
#clear AptCli::Hooks;
Dir::State::Lists "$state/lists";
Dir::State::extended_states "$state/extended_states";
Dir::State::status "$TMPDIR/dpkg-status";
Dir::Log "$state";
Dir::Cache "$state";
Dir::Cache::archives "archives";
Dir::Cache::pkgcache "pkgcache.bin";
Debug::NoLocking "true";
APT::Sandbox::User "$(id -un)";
APT::Install-Recommends "false";
APT::Cmd::Pattern-Only "true";
Acquire::Languages "none";
Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
\${http_proxy:+Acquire::http::Proxy \\"$http_proxy\\";}
\${https_proxy:+Acquire::https::Proxy \\"$https_proxy\\";}
END
apt() { apt-get --config-file apt.conf --quiet --quiet --yes "$@"; }
[ -e "$state/updated" ] || ! apt update --error-on=any || touch "$state/updated"`;

/** If the packages cannot be had together, each is tried alone. Another C library would not match the machine's loader. */
const UNPACK = `
unpack() {
  plan=$(apt install --simulate "$@") && apt install --download-only "$@" || return
  for package in $(sed -nE '/^Inst libc(6|-bin) /d; s/^Inst ([^ :]+).*/\\1/p' <<< "$plan"); do
    [ -e "$ROOT/.$package" ] || dpkg-deb --extract "$state/archives/$package"_*.deb "$ROOT" || return
    touch "$ROOT/.$package"
  done
}
unpack $NAMES || for name in $NAMES; do unpack "$name" || echo "lacks $name"; done`;

/** Links, scripts and pkg-config files expect to lie under `/`. What they name may be there, or in `ROOT`. */
const RELOCATE = String.raw`
perl - <<'END'
my $root = $ENV{ROOT};
local $/ = "\0";
sub found { open my $list, '-|', 'find', $root, @_, '-print0'; chomp(my @paths = <$list>); @paths }
for my $link (found qw(-type l)) {
  my $target = readlink $link;
  next if $target !~ m{^/} && -e $link || index($target, $root) == 0;
  my $path = $target =~ m{^/} ? $target : substr($link, length $root) =~ s{[^/]*$}{}r . $target;
  1 while $path =~ s{/(?!\.\./)[^/]+/\.\./}{/};
  my ($real) = grep { -e or -l } "$root$path", "$root/usr$path", $path;
  unlink $link and symlink $real, $link if $real;
}
for my $path (grep { -T } found qw{-type f ( -path */bin/* -o -path */sbin/* -o -name *.pc -o -name *.php )}) {
  open my $file, '+<', $path or next;
  local $_ = do { local $/; <$file> };
  s{\A#! ?(/usr/bin/(\S+)).*}{-e $1 ? $& : "#!/usr/bin/env $2"}e;
  s{(?<![\w./\}-])/usr/[\w./+-]+}{-e "$root$&" && !-e $& ? "$root$&" : $&}ge;
  s{^\w+=\K(?=/usr\b)}{$root}gm if $path =~ /\.pc$/;
  seek $file, 0, 0; print $file $_; truncate $file, tell $file;
}
END`;

/** `offer` prints a variable for each of the folders that exists. */
const EXPORT = `
offer() { for folder in "\${@:2}"; do [ ! -d "$folder" ] || echo "export $1=$folder"; done; }
libraries=$(find "$ROOT" -path '*/lib/*' \\( -name 'lib*.so' -o -name 'lib*.so.*' -o -name 'lib*.a' \\) -printf '%h\\n' | sort -u)
offer PATH "$ROOT"/{usr/,}{bin,sbin}
offer LD_LIBRARY_PATH $libraries
offer LIBRARY_PATH $libraries
offer C_INCLUDE_PATH "$ROOT"/usr/include{,/*-linux-gnu}
offer CPLUS_INCLUDE_PATH "$ROOT"/usr/include{,/*-linux-gnu}
offer PKG_CONFIG_PATH "$ROOT"/usr/{lib/*,lib,share}/pkgconfig
offer CMAKE_PREFIX_PATH "$ROOT/usr"
offer PERL5LIB "$ROOT"/usr/{share/perl5,lib/*/perl5/*}`;

/**
 * Unpacks the packages `NAMES` in `ROOT`, with the dependencies that the machine lacks. It prints `lacks <name>` for each
 * that cannot be had.
 */
export const UNPACK_PACKAGES = [PRIVATE_APT, UNPACK, RELOCATE, EXPORT].join('');
