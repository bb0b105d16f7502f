# shellcheck shell=bash
# Java libraries, for the servers that Maven Central has.

# fetch_jars FOLDER GROUP:ARTIFACT:VERSION... makes the folder, with those jars and all that they need.
fetch_jars() {
  local draft=$1.draft library group artifact version
  need mvn maven
  rm -rf "$draft"
  mkdir "$draft"
  {
    echo '<project><modelVersion>4.0.0</modelVersion>'
    echo '<groupId>weir</groupId><artifactId>test-server</artifactId><version>0</version><dependencies>'
    for library in "${@:2}"; do
      IFS=: read -r group artifact version <<<"$library"
      echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId><version>$version</version></dependency>"
    done
    echo '</dependencies></project>'
  } >"$draft/pom.xml"
  mvn --batch-mode --quiet --file "$draft/pom.xml" -DoutputDirectory="$draft" \
    org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies
  mv "$draft" "$1"
}
