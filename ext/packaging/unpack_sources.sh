#!/usr/bin/env bash
# Fills subprojects/ from Debian's source packages, so that Meson has nothing to download.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Its versions are those that the wrap files name.
suite=trixie
declare -A packages=([brotli]=brotli [curl]=curl [libdeflate]=libdeflate [libmd]=libmd [lz4]=lz4
  [pugixml]=pugixml [rapidjson]=rapidjson [snappy]=snappy [sqlite]=sqlite3 [xxhash]=xxhash
  [zstd]=libzstd)
work=$PWD/build-dist/sources

# apt, with lists of its own, so that the system's stay as they are.
private_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" -o APT::Sandbox::User=root "$@"
}

fetch_lists() {
  mkdir -p "$work/lists/partial" "$work/cache"
  local mirror
  # shellcheck disable=SC2016  # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [[ $mirror ]] || { echo "apt knows no mirror of Debian; run apt-get update" >&2 && exit 1; }
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
    >"$work/sources.list"
  private_apt update
}

# unpack PACKAGE FOLDER. It takes the authors' own archive, without Debian's changes.
unpack() {
  local tree=$work/$1 url name hash
  rm -rf "$tree" && mkdir "$tree"
  if [[ $1 == rapidjson ]]; then
    # Here those changes are needed, and the installed headers have them.
    mkdir "$tree/include" && cp -r /usr/include/rapidjson "$tree/include"
    cp /usr/share/doc/rapidjson-dev/copyright "$tree/license.txt"
  else
    read -r url name _ hash < <(private_apt source --print-uris "$1/$suite" |
      grep -E '\.orig\.tar\.[a-z]+ ' | tr -d "'")
    /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User=root download-file "$url" "$work/$name" "$hash"
    tar -C "$tree" --strip-components=1 --no-same-owner -xf "$work/$name"
  fi
  [[ $1 != sqlite3 ]] || (cd "$tree" && ./configure --disable-tcl && make sqlite3.c) >"$tree.log" 2>&1
  mv "$tree" "$2"
}

has_lists=false
for wrap in "${!packages[@]}"; do
  folder=subprojects/$(sed -n 's/^directory = //p' "subprojects/$wrap.wrap")
  if [[ ! -d $folder ]]; then
    $has_lists || { fetch_lists && has_lists=true; }
    echo "Unpacking the source of ${packages[$wrap]}"
    unpack "${packages[$wrap]}" "$folder"
  fi
  cp -p "subprojects/packagefiles/$wrap/meson.build" "$folder"
done
