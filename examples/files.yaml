# Sorts the JSON files that arrive in a folder by their "type" field. It needs no server.
#
#   mkdir in && echo '{"type": "order", "id": 7}' > in/first.json
#   weir run files.yaml --until-idle
#
# A file leaves in/ only once Weir has it safely on disk.
weir: 1
name: files

parameters:
  from: in
  to: out

processors:
  read:
    type: GetFile
    properties:
      Input Directory: "#{from}"
      File Filter: '.*\.json'
    routes: {success: find-type}

  # A file that is not JSON goes to the error queue: see `weir errors list`.
  find-type:
    type: EvaluateJsonPath
    properties:
      Destination: flowfile-attribute
      type: $.type
    routes: {matched: write, unmatched: errors}

  write:
    type: PutFile
    properties:
      # The type comes from the data, so keep only what is safe in a folder's name.
      Directory: "#{to}/${type:replaceAll('[^A-Za-z0-9_-]', '_'):replaceEmpty('other')}"
