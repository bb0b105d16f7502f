# One large file is fetched from an object store, compressed, and put back.
weir: 1
name: large-s3
parameters: {bucket: "", endpoint: "", user: {secret: true}, password: {secret: true}}
services:
  keys:
    type: AWSCredentialsProviderControllerService
    properties: {Access Key ID: "#{user}", Secret Access Key: "#{password}"}
processors:
  list:
    type: ListS3
    properties: {Bucket: "#{bucket}", Endpoint Override URL: "#{endpoint}", AWS Credentials Provider Service: keys, Prefix: in/}
    routes: {success: fetch}
  fetch:
    type: FetchS3Object
    properties: {Bucket: "#{bucket}", Endpoint Override URL: "#{endpoint}", AWS Credentials Provider Service: keys}
    routes: {success: compress}
  compress:
    type: CompressContent
    properties: {Mode: compress, Compression Format: gzip, Compression Level: 1}
    routes: {success: put}
  put:
    type: PutS3Object
    properties: {Bucket: "#{bucket}", Endpoint Override URL: "#{endpoint}", AWS Credentials Provider Service: keys, Object Key: out/large}
