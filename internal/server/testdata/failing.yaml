# Each connection is to a server that lets nobody in. Each {secret} becomes a value of its own.
weir: 1
name: failing
parameters:
  typed: {secret: true, value: "{secret}"}
  given: {secret: true}
  bound: {secret: true}
  url: "postgres://app:{secret}@{refuser}/shop"
  in-url: {secret: true, value: "{plain-secret}"}
  from-file: {file: "{secret-file}"}
services:
  postgres:
    type: DBCPConnectionPool
    properties: {Database Connection URL: "#{url}"}
  options:
    type: DBCPConnectionPool
    properties:
      Database Connection URL: "jdbc:postgresql://{refuser}/shop?user=app&password={secret}"
      sslpassword: "{secret}"
  mysql:
    type: DBCPConnectionPool
    properties: {Database Connection URL: "mysql://app@{refuser}/shop", Password: "#{typed}"}
  oracle:
    type: HikariCPConnectionPool
    properties: {Database Connection URL: "oracle://app@{refuser}/shop", Password: "#{given}"}
  sqlserver:
    type: HikariCPConnectionPool
    properties: {Database Connection URL: "sqlserver://app@{refuser}/shop", Password: "#{bound}"}
  kafka:
    type: Kafka3ConnectionService
    properties:
      Bootstrap Servers: "{refuser}"
      Security Protocol: SASL_PLAINTEXT
      SASL Mechanism: PLAIN
      Username: app
      Password: "#{from-file}"
      Client Timeout: 100 ms
      Max Metadata Wait Time: 100 ms
      Acknowledgment Wait Time: 100 ms
  confluent:
    type: ConfluentSchemaRegistry
    properties:
      Schema Registry URLs: "http://{refuser}"
      Authentication Type: BASIC
      Username: app
      Password: "{secret}"
      request.header.X-Key: "{secret}"
  hortonworks:
    type: HortonworksSchemaRegistry
    properties: {url: "http://{refuser}/api/v1", basic-auth-username: app, basic-auth-password: "{secret}"}
  by-confluent:
    type: JsonTreeReader
    properties: {Schema Access Strategy: schema-name, Schema Registry: confluent, Schema Name: orders}
  by-hortonworks:
    type: JsonTreeReader
    properties: {Schema Access Strategy: schema-name, Schema Registry: hortonworks, Schema Name: orders}
  excel:
    type: ExcelReader
    properties: {Protection Type: PASSWORD, Password: "{secret}"}
  json: {type: JsonRecordSetWriter}
  redis:
    type: RedisConnectionPoolService
    properties: {Connection String: "{refuser}", Password: "{secret}", Communication Timeout: 100 ms}
  tokens:
    type: StandardOauth2AccessTokenProvider
    properties: {Authorization Server URL: "http://{refuser}/token", Grant Type: client_credentials, Client ID: app, Client Secret: "{secret}"}
  proxy:
    type: StandardProxyConfigurationService
    properties:
      Proxy Type: HTTP
      Proxy Server Host: "{refuser-host}"
      Proxy Server Port: "{refuser-port}"
      Proxy User Name: app
      Proxy User Password: "{secret}"
  search:
    type: ElasticSearchClientServiceImpl
    properties: {HTTP Hosts: "http://{refuser}", Username: app, Password: "{secret}", X-API-Key: "{secret}"}
  mongo:
    type: MongoDBControllerService
    properties: {Mongo URI: "mongodb://app:#{in-url}@{refuser}/?serverSelectionTimeoutMS=100"}
processors:
  make:
    type: GenerateFlowFile
    schedule: 24 hours
    properties: {Custom Text: '{"note": "{control}"}'}
    routes:
      success: [wait, say, to-postgres, to-options, to-mysql, to-oracle, to-sqlserver, to-kafka, to-confluent, to-hortonworks, to-excel, to-http, to-oauth, to-proxy, to-post, to-search, to-mongo, to-s3, to-sftp, to-mqtt, to-mail]
  wait: {type: UpdateAttribute, disabled: true, routes: {success: drop}}
  say:
    type: LogMessage
    properties: {Log Level: warn, Log Message: "{control}"}
    routes: {success: drop}
  to-postgres: {type: PutSQL, properties: {JDBC Connection Pool: postgres}}
  to-options: {type: PutSQL, properties: {JDBC Connection Pool: options}}
  to-mysql: {type: PutSQL, properties: {JDBC Connection Pool: mysql}}
  to-oracle: {type: PutSQL, properties: {JDBC Connection Pool: oracle}}
  to-sqlserver: {type: PutSQL, properties: {JDBC Connection Pool: sqlserver}}
  to-kafka: {type: PublishKafka, properties: {Kafka Connection Service: kafka, Topic Name: orders, Transactions Enabled: "false"}}
  to-confluent: {type: ConvertRecord, properties: {Record Reader: by-confluent, Record Writer: json}, routes: {success: drop}}
  to-hortonworks: {type: ConvertRecord, properties: {Record Reader: by-hortonworks, Record Writer: json}, routes: {success: drop}}
  to-excel: {type: ConvertRecord, properties: {Record Reader: excel, Record Writer: json}, routes: {success: drop}}
  to-http:
    type: InvokeHTTP
    properties: {HTTP URL: "http://{refuser}/", Request Username: app, Request Password: "{secret}", X-API-Key: "{secret}", X-Other: "#{typed}"}
    routes: {Response: drop}
  to-oauth: {type: InvokeHTTP, properties: {HTTP URL: "http://{refuser}/", Request OAuth2 Access Token Provider: tokens}, routes: {Response: drop}}
  to-proxy: {type: InvokeHTTP, properties: {HTTP URL: "https://{refuser}/", Proxy Configuration Service: proxy}, routes: {Response: drop}}
  to-post: {type: PostHTTP, properties: {URL: "http://{refuser}/", Username: app, Password: "{secret}"}}
  to-search: {type: PutElasticsearchJson, properties: {Client Service: search, Index: orders, "HEADER:X-Auth-Token": "{secret}"}}
  to-mongo: {type: PutMongo, properties: {Client Service: mongo, Mongo Database Name: shop, Mongo Collection Name: orders}}
  to-s3:
    type: PutS3Object
    properties: {Bucket: orders, Endpoint Override URL: "http://{refuser}", Access Key: "{secret}", Secret Key: "{secret}"}
  to-sftp:
    type: PutSFTP
    properties: {Hostname: "{refuser-host}", Port: "{refuser-port}", Username: app, Password: "{secret}", Strict Host Key Checking: "false", Connection Timeout: 1 sec}
  to-mqtt: {type: PublishMQTT, properties: {Broker URI: "tcp://{refuser}", Username: app, Password: "{secret}", Topic: orders, Connection Timeout: 1}}
  to-mail:
    type: PutEmail
    properties:
      SMTP Hostname: "{refuser-host}"
      SMTP Port: "{refuser-port}"
      SMTP Username: app
      SMTP Password: "{secret}"
      From: weir@example.com
      To: orders@example.com
      mail.smtp.timeout: "1000"
  to-binlog:
    type: CaptureChangeMySQL
    properties: {MySQL Nodes: "{refuser}", Username: app, Password: "{secret}"}
    routes: {success: drop}
