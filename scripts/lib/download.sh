# shellcheck shell=bash
# Fetches the published binary of these sources from the repository that they came from. Needs release.sh.

# The web address of that repository, or nothing if the sources came from a folder or are no clone. The clone's own
# file is read, because in a hook git's variables name the repository that is being committed to.
repository_address() {
  local origin=${GPULINT_REPOSITORY:-$(git config --file "${root:?}/.git/config" remote.origin.url 2>/dev/null)}
  local web='^(https?)://([^/]*@)?([^/]+)/(.+)$'
  local ssh='^ssh://([^/]*@)?([^/:]+)(:[0-9]+)?/(.+)$'
  local short_ssh='^[^/:]+@([^/:]+):/?(.+)$'
  origin=${origin%/}
  origin=${origin%.git}
  if [[ $origin =~ $web ]]; then
    echo "${BASH_REMATCH[1]}://${BASH_REMATCH[3]}/${BASH_REMATCH[4]}"
  elif [[ $origin =~ $ssh ]]; then
    echo "https://${BASH_REMATCH[2]}/${BASH_REMATCH[4]}"
  elif [[ $origin =~ $short_ssh ]]; then
    echo "https://${BASH_REMATCH[1]}/${BASH_REMATCH[2]}"
  fi
}

# fetch URL FILE: gives up on a server that stalls, and is never redirected from https to http.
fetch() {
  curl --fail --silent --show-error --globoff --location --proto-redir "=https,${1%%:*}" --retry 2 \
    --connect-timeout 10 --speed-limit 1000 --speed-time 20 --output "$2" "$1" </dev/null
}

# is_listed SUMS NAME: whether the file SUMS gives NAME the checksum of standard input.
is_listed() { grep -qxF "$(digest)  $2" "$1"; }

# download FOLDER: unpacks the binary into FOLDER, or fails. If a server was asked, it says why.
#
# The version only says where to look, since it stays the same between releases. What decides is SHA256SUMS: it must
# hold the checksums both of the archive and of the list of the sources that are here.
download() {
  local folder=$1 repository release archive
  local sums=$folder/SHA256SUMS
  repository=$(repository_address)
  if [[ ${GPULINT_DOWNLOAD:-1} == 0 || -z $repository ]]; then return 1; fi
  release=$repository/releases/download/$(release_tag)
  archive=$(archive_of "$(this_platform)")

  if ! fetch "$release/SHA256SUMS" "$sums"; then
    say "could not download $release/SHA256SUMS"
  elif ! list_sources | is_listed "$sums" SOURCES; then
    say "these sources are not those of $release"
  elif ! fetch "$release/$archive" "$folder/$archive"; then
    say "could not download $release/$archive"
  elif ! is_listed "$sums" "$archive" <"$folder/$archive"; then
    say "$release/$archive does not have its published checksum"
  elif ! tar --no-same-owner -xzf "$folder/$archive" -C "$folder" || ! works "$folder/gpulint"; then
    say "the binary in $release/$archive does not run here"
  else
    say "downloaded and verified $release/$archive"
    return 0
  fi
  return 1
}
