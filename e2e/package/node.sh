# Chooses a Node for installing Hookline outside the checkout. The caller sets root, cache and work.

# Run by `npm test`, it would otherwise pass on the checkout's place and its programs.
unset "${!npm_@}"
PATH=${PATH//"$root/node_modules/.bin:"/}

use_node() {
  node_prefix=$cache/node-$1
  if [[ $(node --version) == "v$1".* ]]; then
    node_prefix=$(dirname "$(dirname "$(readlink -f "$(command -v node)")")")
  elif [[ ! -x $node_prefix/bin/npm ]]; then
    micromamba create -y -q -p "$node_prefix" -c conda-forge "nodejs=$1"
  fi
  export PATH=$node_prefix/bin:$PATH npm_config_nodedir=$node_prefix
}

# better-sqlite3's installer takes a prebuilt file from a folder, so it is compiled once for each Node at most.
provide_sqlite() {
  local source=$root/node_modules/better-sqlite3 name
  name=$(node -p "['better-sqlite3', 'v' + require('$source/package.json').version, 'node',
    'v' + process.versions.modules, process.platform, process.arch].join('-')").tar.gz
  export npm_config_better_sqlite3_local_prebuilds=$cache/prebuilds
  [[ -f $cache/prebuilds/$name ]] && return
  mkdir -p "$cache/prebuilds"
  if ! node -e "require('$source')(':memory:')" 2>/dev/null; then
    cp -r "$source" "$work/sqlite-$name"
    source=$work/sqlite-$name
    # Unoptimised, it compiles in a fraction of the time.
    (cd "$source" && CFLAGS=-O0 CXXFLAGS=-O0 JOBS=max npm run --silent build-release >build.log 2>&1) ||
      { tail -n 30 "$source/build.log" >&2 && return 1; }
  fi
  tar -czf "$work/$name" -C "$source" build/Release/better_sqlite3.node
  mv "$work/$name" "$cache/prebuilds/"
}
