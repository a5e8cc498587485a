#!/usr/bin/env bash
# usage: unpack_sources.sh [WRAP], which fails if the one wrap that it names cannot be had.
# Fills subprojects/ from Debian's copies of the authors' archives, so that building needs no other
# server. Where one is gone, Meson later downloads what the wrap file names.
set -euo pipefail
cd "$(dirname "$0")/../.."

work=$PWD/build-dist/sources
# shellcheck disable=SC2016  # apt expands it.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)

# unpack WRAP TREE PATH SHA256
unpack() {
  if [[ $1 == rapidjson ]]; then
    # Its last release needs Debian's fixes, which the installed headers have.
    mkdir "$2/include" && cp -r /usr/include/rapidjson "$2/include" &&
      cp /usr/share/doc/rapidjson-dev/copyright "$2/license.txt"
    return
  fi
  /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User=root -o Acquire::Retries=3 \
    -o Acquire::http::Timeout=10 download-file "${mirror}pool/main/$3" "$2.tar" "SHA256:$4" &&
    tar -C "$2" --strip-components=1 --no-same-owner -xf "$2.tar" || return
  [[ $1 != sqlite ]] || (cd "$2" && ./configure --disable-tcl && make sqlite3.c) >"$2.log" 2>&1
}

while read -r wrap path hash; do
  [[ $wrap == "${1-$wrap}" ]] || continue
  folder=subprojects/$(sed -n 's/^directory = //p' "subprojects/$wrap.wrap")
  if [[ ! -d $folder ]]; then
    echo "Unpacking the source of $wrap"
    rm -rf "${work:?}/$wrap" && mkdir -p "$work/$wrap"
    if ! unpack "$wrap" "$work/$wrap" "$path" "$hash" </dev/null; then
      echo "That failed (see $work), so Meson will look for it elsewhere." >&2
      (($# == 0)) || exit 1
      continue
    fi
    mv "$work/$wrap" "$folder"
  fi
  cp -p "subprojects/packagefiles/$wrap"/* "$folder"
done <<END
brotli b/brotli/brotli_1.2.0.orig.tar.gz eb5f7dadf215d0670665fd81566e1fe2dfdc154d983f09142de7299df4c182e6
curl c/curl/curl_8.14.1.orig.tar.gz 6766ada7101d292b42b8b15681120acd68effa4a9660935853cf6d61f0d984d4
libdeflate libd/libdeflate/libdeflate_1.23.orig.tar.gz 1ab18349b9fb0ce8a0ca4116bded725be7dcbfa709e19f6f983d99df1fb8b25f
libmd libm/libmd/libmd_1.1.0.orig.tar.xz 1bd6aa42275313af3141c7cf2e5b964e8b1fd488025caf2f971f43b00776b332
lz4 l/lz4/lz4_1.10.0.orig.tar.gz 537512904744b35e232912055ccf8ec66d768639ff3abe5788d90d792ec5f48b
pugixml p/pugixml/pugixml_1.14.orig.tar.gz 610f98375424b5614754a6f34a491adbddaaec074e9044577d965160ec103d2e
rapidjson
snappy s/snappy/snappy_1.2.2.orig.tar.gz 90f74bc1fbf78a6c56b3c4a082a05103b3a56bb17bca1a27e052ea11723292dc
sqlite s/sqlite3/sqlite3_3.46.1.orig.tar.xz d0cdd2ece271b29e7ce18095745d892517ee26d0f270065b3a25c2e9eb11639c
xxhash x/xxhash/xxhash_0.8.3.orig.tar.gz aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80
zstd libz/libzstd/libzstd_1.5.7%2bdfsg.orig.tar.xz 0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5
END
