<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<template encoding-version="1.3">
  <description></description><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><name>nine-steps</name>
  <snippet>
    <connections><id>7d70ae88-43e7-5dce-bb8b-6e984dffea98</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <backPressureDataSizeThreshold>1 GB</backPressureDataSizeThreshold><backPressureObjectThreshold>10000</backPressureObjectThreshold>
      <destination><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>b97d3fb5-d1ae-53a0-a766-0ecd84d494ae</id><type>PROCESSOR</type></destination>
      <flowFileExpiration>0 sec</flowFileExpiration><loadBalanceStrategy>DO_NOT_LOAD_BALANCE</loadBalanceStrategy><name></name>
      <prioritizers>org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer</prioritizers><selectedRelationships>success</selectedRelationships>
      <source><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>63f027cb-8436-55b8-8601-7d33b2db0100</id><type>PROCESSOR</type></source>
    </connections>
    <connections><id>9a2e64c3-a74a-5b48-aa37-1cc9f1a0f9d5</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <backPressureDataSizeThreshold>1 GB</backPressureDataSizeThreshold><backPressureObjectThreshold>10000</backPressureObjectThreshold>
      <destination><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>6f19156d-031e-5996-ab4f-f70ee0e83ecf</id><type>PROCESSOR</type></destination>
      <flowFileExpiration>0 sec</flowFileExpiration><loadBalanceStrategy>DO_NOT_LOAD_BALANCE</loadBalanceStrategy><name></name>
      <prioritizers>org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer</prioritizers><selectedRelationships>split</selectedRelationships>
      <source><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>b97d3fb5-d1ae-53a0-a766-0ecd84d494ae</id><type>PROCESSOR</type></source>
    </connections>
    <connections><id>29ffd23d-c837-5a6a-85ad-14b8fab420f7</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <backPressureDataSizeThreshold>1 GB</backPressureDataSizeThreshold><backPressureObjectThreshold>10000</backPressureObjectThreshold>
      <destination><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>0790954a-d0e5-5e50-8629-438c8b226a00</id><type>PROCESSOR</type></destination>
      <flowFileExpiration>0 sec</flowFileExpiration><loadBalanceStrategy>DO_NOT_LOAD_BALANCE</loadBalanceStrategy><name></name>
      <prioritizers>org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer</prioritizers><selectedRelationships>matched</selectedRelationships>
      <source><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>6f19156d-031e-5996-ab4f-f70ee0e83ecf</id><type>PROCESSOR</type></source>
    </connections>
    <connections><id>efeace03-770a-50f8-b217-9935cf31f1fc</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <backPressureDataSizeThreshold>1 GB</backPressureDataSizeThreshold><backPressureObjectThreshold>10000</backPressureObjectThreshold>
      <destination><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>b6416e80-2ecb-5fe8-9bce-a30f579013dc</id><type>PROCESSOR</type></destination>
      <flowFileExpiration>0 sec</flowFileExpiration><loadBalanceStrategy>DO_NOT_LOAD_BALANCE</loadBalanceStrategy><name></name>
      <prioritizers>org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer</prioritizers><selectedRelationships>matched</selectedRelationships>
      <source><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>0790954a-d0e5-5e50-8629-438c8b226a00</id><type>PROCESSOR</type></source>
    </connections>
    <connections><id>2198d33c-ccd4-5633-a747-904270250585</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <backPressureDataSizeThreshold>1 GB</backPressureDataSizeThreshold><backPressureObjectThreshold>10000</backPressureObjectThreshold>
      <destination><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>81050b8e-eb1b-5ffe-a3b1-3504146320f5</id><type>PROCESSOR</type></destination>
      <flowFileExpiration>0 sec</flowFileExpiration><loadBalanceStrategy>DO_NOT_LOAD_BALANCE</loadBalanceStrategy><name></name>
      <prioritizers>org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer</prioritizers><selectedRelationships>success</selectedRelationships>
      <source><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>b6416e80-2ecb-5fe8-9bce-a30f579013dc</id><type>PROCESSOR</type></source>
    </connections>
    <connections><id>7416fd51-82fc-5510-b34b-1ff5b9fb6a9b</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <backPressureDataSizeThreshold>1 GB</backPressureDataSizeThreshold><backPressureObjectThreshold>10000</backPressureObjectThreshold>
      <destination><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>f2bd55a3-52f2-5e04-b686-2904c9269760</id><type>PROCESSOR</type></destination>
      <flowFileExpiration>0 sec</flowFileExpiration><loadBalanceStrategy>DO_NOT_LOAD_BALANCE</loadBalanceStrategy><name></name>
      <prioritizers>org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer</prioritizers><selectedRelationships>success</selectedRelationships>
      <source><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>81050b8e-eb1b-5ffe-a3b1-3504146320f5</id><type>PROCESSOR</type></source>
    </connections>
    <connections><id>fefae76b-4f46-5ce2-a09f-b85dab9293b1</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <backPressureDataSizeThreshold>1 GB</backPressureDataSizeThreshold><backPressureObjectThreshold>10000</backPressureObjectThreshold>
      <destination><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>ac63bae0-3ac8-51a6-b98b-2a05bac11fdb</id><type>PROCESSOR</type></destination>
      <flowFileExpiration>0 sec</flowFileExpiration><loadBalanceStrategy>DO_NOT_LOAD_BALANCE</loadBalanceStrategy><name></name>
      <prioritizers>org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer</prioritizers><selectedRelationships>sql</selectedRelationships>
      <source><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>f2bd55a3-52f2-5e04-b686-2904c9269760</id><type>PROCESSOR</type></source>
    </connections>
    <connections><id>175b31e6-3193-50d1-814a-b060e1221254</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <backPressureDataSizeThreshold>1 GB</backPressureDataSizeThreshold><backPressureObjectThreshold>10000</backPressureObjectThreshold>
      <destination><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>9d55d25a-0182-5f90-8cb5-96480aa6997d</id><type>PROCESSOR</type></destination>
      <flowFileExpiration>0 sec</flowFileExpiration><loadBalanceStrategy>DO_NOT_LOAD_BALANCE</loadBalanceStrategy><name></name>
      <prioritizers>org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer</prioritizers><selectedRelationships>success</selectedRelationships>
      <source><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>ac63bae0-3ac8-51a6-b98b-2a05bac11fdb</id><type>PROCESSOR</type></source>
    </connections>
    <connections><id>c6c0c43d-782e-5224-90eb-8c448d406f4c</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <backPressureDataSizeThreshold>1 GB</backPressureDataSizeThreshold><backPressureObjectThreshold>10000</backPressureObjectThreshold>
      <destination><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>9d55d25a-0182-5f90-8cb5-96480aa6997d</id><type>PROCESSOR</type></destination>
      <flowFileExpiration>0 sec</flowFileExpiration><loadBalanceStrategy>DO_NOT_LOAD_BALANCE</loadBalanceStrategy><name></name>
      <prioritizers>org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer</prioritizers><selectedRelationships>retry</selectedRelationships>
      <source><groupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</groupId><id>9d55d25a-0182-5f90-8cb5-96480aa6997d</id><type>PROCESSOR</type></source>
    </connections>
    <controllerServices><id>7e82d485-05ca-5e11-a06d-4f69580cdb6f</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <bundle><artifact>nifi-record-serialization-services-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>JsonTreeReader</name><state>ENABLED</state><type>org.apache.nifi.json.JsonTreeReader</type>
      <descriptors>
        <entry><key>schema-registry</key><value><identifiesControllerService>org.apache.nifi.schemaregistry.services.SchemaRegistry</identifiesControllerService><name>schema-registry</name></value></entry>
        <entry><key>schema-inference-cache</key><value><identifiesControllerService>org.apache.nifi.serialization.RecordSchemaCacheService</identifiesControllerService><name>schema-inference-cache</name></value></entry>
      </descriptors>
      <properties>
        <entry><key>schema-access-strategy</key><value>infer-schema</value></entry><entry><key>schema-registry</key></entry>
        <entry><key>schema-name</key><value>${schema.name}</value></entry><entry><key>schema-version</key></entry>
        <entry><key>schema-branch</key></entry><entry><key>schema-text</key><value>${avro.schema}</value></entry>
        <entry><key>schema-inference-cache</key></entry><entry><key>starting-field-strategy</key><value>ROOT_NODE</value></entry>
        <entry><key>starting-field-name</key></entry><entry><key>schema-application-strategy</key><value>SELECTED_PART</value></entry>
        <entry><key>Max String Length</key><value>20 MB</value></entry><entry><key>Date Format</key></entry><entry><key>Time Format</key></entry>
        <entry><key>Timestamp Format</key></entry><entry><key>Allow Comments</key><value>false</value></entry>
      </properties>
    </controllerServices>
    <controllerServices><id>671bf46d-70ac-5846-bab8-13ae8580e08e</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <bundle><artifact>nifi-record-serialization-services-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>JsonRecordSetWriter</name><state>ENABLED</state><type>org.apache.nifi.json.JsonRecordSetWriter</type>
      <descriptors>
        <entry><key>schema-cache</key><value><identifiesControllerService>org.apache.nifi.serialization.RecordSchemaCacheService</identifiesControllerService><name>schema-cache</name></value></entry>
        <entry><key>schema-registry</key><value><identifiesControllerService>org.apache.nifi.schemaregistry.services.SchemaRegistry</identifiesControllerService><name>schema-registry</name></value></entry>
      </descriptors>
      <properties>
        <entry><key>Schema Write Strategy</key><value>no-schema</value></entry><entry><key>schema-cache</key></entry>
        <entry><key>schema-access-strategy</key><value>inherit-record-schema</value></entry><entry><key>schema-registry</key></entry>
        <entry><key>schema-name</key><value>${schema.name}</value></entry><entry><key>schema-version</key></entry>
        <entry><key>schema-branch</key></entry><entry><key>schema-text</key><value>${avro.schema}</value></entry><entry><key>Date Format</key></entry>
        <entry><key>Time Format</key></entry><entry><key>Timestamp Format</key></entry><entry><key>Pretty Print JSON</key><value>false</value></entry>
        <entry><key>suppress-nulls</key><value>never-suppress</value></entry><entry><key>Allow Scientific Notation</key><value>false</value></entry>
        <entry><key>output-grouping</key><value>output-array</value></entry><entry><key>compression-format</key><value>none</value></entry>
        <entry><key>compression-level</key><value>1</value></entry><entry><key>schema-protocol-version</key><value>1</value></entry>
      </properties>
    </controllerServices>
    <controllerServices><id>9b158ee7-fbc3-5b6a-aa84-463f71a87e2c</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <bundle><artifact>nifi-dbcp-service-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>Shop</name><state>ENABLED</state><type>org.apache.nifi.dbcp.DBCPConnectionPool</type>
      <descriptors>
        <entry><key>kerberos-user-service</key><value><identifiesControllerService>org.apache.nifi.kerberos.KerberosUserService</identifiesControllerService><name>kerberos-user-service</name></value></entry>
        <entry><key>Password</key><value><name>Password</name></value></entry>
        <entry><key>kerberos-credentials-service</key><value><identifiesControllerService>org.apache.nifi.kerberos.KerberosCredentialsService</identifiesControllerService><name>kerberos-credentials-service</name></value></entry>
        <entry><key>kerberos-password</key><value><name>kerberos-password</name></value></entry>
      </descriptors>
      <properties>
        <entry><key>Database Connection URL</key><value>jdbc:mariadb://db.invalid:3306/shop</value></entry>
        <entry><key>Database Driver Class Name</key><value>org.mariadb.jdbc.Driver</value></entry>
        <entry><key>database-driver-locations</key><value>/opt/nifi/drivers</value></entry><entry><key>kerberos-user-service</key></entry>
        <entry><key>Database User</key><value>nifi</value></entry><entry><key>Password</key></entry>
        <entry><key>Max Wait Time</key><value>500 millis</value></entry><entry><key>Max Total Connections</key><value>8</value></entry>
        <entry><key>Validation-query</key></entry><entry><key>dbcp-min-idle-conns</key><value>0</value></entry>
        <entry><key>dbcp-max-idle-conns</key><value>8</value></entry><entry><key>dbcp-max-conn-lifetime</key><value>-1</value></entry>
        <entry><key>dbcp-time-between-eviction-runs</key><value>-1</value></entry>
        <entry><key>dbcp-min-evictable-idle-time</key><value>30 mins</value></entry>
        <entry><key>dbcp-soft-min-evictable-idle-time</key><value>-1</value></entry><entry><key>kerberos-credentials-service</key></entry>
        <entry><key>kerberos-principal</key></entry><entry><key>kerberos-password</key></entry>
      </properties>
    </controllerServices>
    <processors><id>63f027cb-8436-55b8-8601-7d33b2db0100</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <position><x>0.0</x><y>0.0</y></position>
      <bundle><artifact>nifi-kafka-2-6-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>Consume</name><state>RUNNING</state><type>org.apache.nifi.processors.kafka.pubsub.ConsumeKafkaRecord_2_6</type>
      <config>
        <bulletinLevel>WARN</bulletinLevel><comments></comments><concurrentlySchedulableTaskCount>1</concurrentlySchedulableTaskCount>
        <executionNode>ALL</executionNode><penaltyDuration>30 sec</penaltyDuration><runDurationMillis>0</runDurationMillis>
        <schedulingPeriod>0 sec</schedulingPeriod><schedulingStrategy>TIMER_DRIVEN</schedulingStrategy><yieldDuration>1 sec</yieldDuration>
        <descriptors>
          <entry><key>record-reader</key><value><identifiesControllerService>org.apache.nifi.serialization.RecordReaderFactory</identifiesControllerService><name>record-reader</name></value></entry>
          <entry><key>record-writer</key><value><identifiesControllerService>org.apache.nifi.serialization.RecordSetWriterFactory</identifiesControllerService><name>record-writer</name></value></entry>
          <entry><key>key-record-reader</key><value><identifiesControllerService>org.apache.nifi.serialization.RecordReaderFactory</identifiesControllerService><name>key-record-reader</name></value></entry>
          <entry><key>kerberos-credentials-service</key><value><identifiesControllerService>org.apache.nifi.kerberos.KerberosCredentialsService</identifiesControllerService><name>kerberos-credentials-service</name></value></entry>
          <entry><key>kerberos-user-service</key><value><identifiesControllerService>org.apache.nifi.kerberos.SelfContainedKerberosUserService</identifiesControllerService><name>kerberos-user-service</name></value></entry>
          <entry><key>sasl.password</key><value><name>sasl.password</name></value></entry>
          <entry><key>ssl.context.service</key><value><identifiesControllerService>org.apache.nifi.ssl.SSLContextService</identifiesControllerService><name>ssl.context.service</name></value></entry>
        </descriptors>
        <properties>
          <entry><key>bootstrap.servers</key><value>kafka.invalid:9092</value></entry><entry><key>topic</key><value>shop-orders</value></entry>
          <entry><key>topic_type</key><value>names</value></entry>
          <entry><key>record-reader</key><value>7e82d485-05ca-5e11-a06d-4f69580cdb6f</value></entry>
          <entry><key>record-writer</key><value>671bf46d-70ac-5846-bab8-13ae8580e08e</value></entry>
          <entry><key>group.id</key><value>nifi-shop-orders</value></entry><entry><key>output-strategy</key><value>USE_VALUE</value></entry>
          <entry><key>header-name-regex</key></entry><entry><key>key-attribute-encoding</key><value>utf-8</value></entry>
          <entry><key>key-format</key><value>byte-array</value></entry><entry><key>key-record-reader</key></entry>
          <entry><key>Commit Offsets</key><value>true</value></entry><entry><key>max-uncommit-offset-wait</key><value>1 secs</value></entry>
          <entry><key>honor-transactions</key><value>true</value></entry><entry><key>security.protocol</key><value>PLAINTEXT</value></entry>
          <entry><key>sasl.mechanism</key><value>GSSAPI</value></entry><entry><key>kerberos-credentials-service</key></entry>
          <entry><key>kerberos-user-service</key></entry><entry><key>sasl.kerberos.service.name</key></entry>
          <entry><key>sasl.kerberos.principal</key></entry><entry><key>sasl.kerberos.keytab</key></entry><entry><key>sasl.username</key></entry>
          <entry><key>sasl.password</key></entry><entry><key>sasl.token.auth</key><value>false</value></entry>
          <entry><key>aws.profile.name</key></entry><entry><key>ssl.context.service</key></entry>
          <entry><key>separate-by-key</key><value>false</value></entry><entry><key>auto.offset.reset</key><value>earliest</value></entry>
          <entry><key>message-header-encoding</key><value>UTF-8</value></entry><entry><key>max.poll.records</key><value>10000</value></entry>
          <entry><key>Communications Timeout</key><value>60 secs</value></entry>
        </properties>
      </config>
      <relationships><autoTerminate>true</autoTerminate><name>parse.failure</name><retry>false</retry></relationships>
      <relationships><autoTerminate>false</autoTerminate><name>success</name><retry>false</retry></relationships>
    </processors>
    <processors><id>b97d3fb5-d1ae-53a0-a766-0ecd84d494ae</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <position><x>0.0</x><y>224.0</y></position>
      <bundle><artifact>nifi-standard-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>Split</name><state>RUNNING</state><type>org.apache.nifi.processors.standard.SplitJson</type>
      <config>
        <bulletinLevel>WARN</bulletinLevel><comments></comments><concurrentlySchedulableTaskCount>1</concurrentlySchedulableTaskCount>
        <executionNode>ALL</executionNode><penaltyDuration>30 sec</penaltyDuration><runDurationMillis>0</runDurationMillis>
        <schedulingPeriod>0 sec</schedulingPeriod><schedulingStrategy>TIMER_DRIVEN</schedulingStrategy><yieldDuration>1 sec</yieldDuration>
        <properties>
          <entry><key>JsonPath Expression</key><value>$.*</value></entry>
          <entry><key>Null Value Representation</key><value>empty string</value></entry>
          <entry><key>Max String Length</key><value>20 MB</value></entry>
        </properties>
      </config>
      <relationships><autoTerminate>true</autoTerminate><name>failure</name><retry>false</retry></relationships>
      <relationships><autoTerminate>true</autoTerminate><name>original</name><retry>false</retry></relationships>
      <relationships><autoTerminate>false</autoTerminate><name>split</name><retry>false</retry></relationships>
    </processors>
    <processors><id>6f19156d-031e-5996-ab4f-f70ee0e83ecf</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <position><x>0.0</x><y>448.0</y></position>
      <bundle><artifact>nifi-standard-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>Fields</name><state>RUNNING</state><type>org.apache.nifi.processors.standard.EvaluateJsonPath</type>
      <config>
        <bulletinLevel>WARN</bulletinLevel><comments></comments><concurrentlySchedulableTaskCount>2</concurrentlySchedulableTaskCount>
        <executionNode>ALL</executionNode><penaltyDuration>30 sec</penaltyDuration><runDurationMillis>0</runDurationMillis>
        <schedulingPeriod>0 sec</schedulingPeriod><schedulingStrategy>TIMER_DRIVEN</schedulingStrategy><yieldDuration>1 sec</yieldDuration>
        <properties>
          <entry><key>Destination</key><value>flowfile-attribute</value></entry><entry><key>Return Type</key><value>auto-detect</value></entry>
          <entry><key>Path Not Found Behavior</key><value>ignore</value></entry>
          <entry><key>Null Value Representation</key><value>empty string</value></entry>
          <entry><key>Max String Length</key><value>20 MB</value></entry><entry><key>id</key><value>$.id</value></entry>
          <entry><key>customer</key><value>$.customer</value></entry><entry><key>sku</key><value>$.sku</value></entry>
          <entry><key>quantity</key><value>$.quantity</value></entry>
        </properties>
      </config>
      <relationships><autoTerminate>true</autoTerminate><name>failure</name><retry>false</retry></relationships>
      <relationships><autoTerminate>false</autoTerminate><name>matched</name><retry>false</retry></relationships>
      <relationships><autoTerminate>true</autoTerminate><name>unmatched</name><retry>false</retry></relationships>
    </processors>
    <processors><id>0790954a-d0e5-5e50-8629-438c8b226a00</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <position><x>0.0</x><y>672.0</y></position>
      <bundle><artifact>nifi-standard-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>Keep message</name><state>RUNNING</state><type>org.apache.nifi.processors.standard.EvaluateJsonPath</type>
      <config>
        <bulletinLevel>WARN</bulletinLevel><comments></comments><concurrentlySchedulableTaskCount>1</concurrentlySchedulableTaskCount>
        <executionNode>ALL</executionNode><penaltyDuration>30 sec</penaltyDuration><runDurationMillis>0</runDurationMillis>
        <schedulingPeriod>0 sec</schedulingPeriod><schedulingStrategy>TIMER_DRIVEN</schedulingStrategy><yieldDuration>1 sec</yieldDuration>
        <properties>
          <entry><key>Destination</key><value>flowfile-attribute</value></entry><entry><key>Return Type</key><value>json</value></entry>
          <entry><key>Path Not Found Behavior</key><value>ignore</value></entry>
          <entry><key>Null Value Representation</key><value>empty string</value></entry>
          <entry><key>Max String Length</key><value>20 MB</value></entry><entry><key>message</key><value>@</value></entry>
        </properties>
      </config>
      <relationships><autoTerminate>true</autoTerminate><name>failure</name><retry>false</retry></relationships>
      <relationships><autoTerminate>false</autoTerminate><name>matched</name><retry>false</retry></relationships>
      <relationships><autoTerminate>true</autoTerminate><name>unmatched</name><retry>false</retry></relationships>
    </processors>
    <processors><id>b6416e80-2ecb-5fe8-9bce-a30f579013dc</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <position><x>0.0</x><y>896.0</y></position>
      <bundle><artifact>nifi-update-attribute-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>Tidy</name><state>RUNNING</state><type>org.apache.nifi.processors.attributes.UpdateAttribute</type>
      <config>
        <annotationData>&lt;criteria&gt;
    &lt;flowFilePolicy&gt;USE_ORIGINAL&lt;/flowFilePolicy&gt;
    &lt;rules&gt;
        &lt;actions&gt;&lt;attribute&gt;sku&lt;/attribute&gt;&lt;id&gt;1&lt;/id&gt;&lt;value&gt;${sku:replaceAll('^0+', '')}&lt;/value&gt;&lt;/actions&gt;
        &lt;conditions&gt;&lt;expression&gt;${sku:startsWith('0')}&lt;/expression&gt;&lt;id&gt;2&lt;/id&gt;&lt;/conditions&gt;
        &lt;id&gt;3&lt;/id&gt;&lt;name&gt;padded&lt;/name&gt;
    &lt;/rules&gt;
&lt;/criteria&gt;</annotationData>
        <bulletinLevel>WARN</bulletinLevel><comments></comments><concurrentlySchedulableTaskCount>1</concurrentlySchedulableTaskCount>
        <executionNode>ALL</executionNode><penaltyDuration>30 sec</penaltyDuration><runDurationMillis>0</runDurationMillis>
        <schedulingPeriod>0 sec</schedulingPeriod><schedulingStrategy>TIMER_DRIVEN</schedulingStrategy><yieldDuration>1 sec</yieldDuration>
        <properties>
          <entry><key>Delete Attributes Expression</key></entry><entry><key>Store State</key><value>Do not store state</value></entry>
          <entry><key>Stateful Variables Initial Value</key></entry><entry><key>canonical-value-lookup-cache-size</key><value>100</value></entry>
          <entry><key>source</key><value>shop</value></entry>
        </properties>
      </config>
      <relationships><autoTerminate>false</autoTerminate><name>success</name><retry>false</retry></relationships>
    </processors>
    <processors><id>81050b8e-eb1b-5ffe-a3b1-3504146320f5</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <position><x>0.0</x><y>1120.0</y></position>
      <bundle><artifact>nifi-standard-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>Row</name><state>RUNNING</state><type>org.apache.nifi.processors.standard.AttributesToJSON</type>
      <config>
        <bulletinLevel>WARN</bulletinLevel><comments></comments><concurrentlySchedulableTaskCount>1</concurrentlySchedulableTaskCount>
        <executionNode>ALL</executionNode><penaltyDuration>30 sec</penaltyDuration><runDurationMillis>0</runDurationMillis>
        <schedulingPeriod>0 sec</schedulingPeriod><schedulingStrategy>TIMER_DRIVEN</schedulingStrategy><yieldDuration>1 sec</yieldDuration>
        <properties>
          <entry><key>Attributes List</key><value>id,customer,sku,quantity,source,message</value></entry>
          <entry><key>attributes-to-json-regex</key></entry><entry><key>Destination</key><value>flowfile-content</value></entry>
          <entry><key>Include Core Attributes</key><value>false</value></entry><entry><key>Null Value</key><value>false</value></entry>
          <entry><key>JSON Handling Strategy</key><value>ESCAPED</value></entry><entry><key>Pretty Print</key><value>false</value></entry>
        </properties>
      </config>
      <relationships><autoTerminate>true</autoTerminate><name>failure</name><retry>false</retry></relationships>
      <relationships><autoTerminate>false</autoTerminate><name>success</name><retry>false</retry></relationships>
    </processors>
    <processors><id>f2bd55a3-52f2-5e04-b686-2904c9269760</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <position><x>0.0</x><y>1344.0</y></position>
      <bundle><artifact>nifi-standard-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>To INSERT</name><state>RUNNING</state><type>org.apache.nifi.processors.standard.ConvertJSONToSQL</type>
      <config>
        <bulletinLevel>WARN</bulletinLevel><comments></comments><concurrentlySchedulableTaskCount>1</concurrentlySchedulableTaskCount>
        <executionNode>ALL</executionNode><penaltyDuration>30 sec</penaltyDuration><runDurationMillis>0</runDurationMillis>
        <schedulingPeriod>0 sec</schedulingPeriod><schedulingStrategy>TIMER_DRIVEN</schedulingStrategy><yieldDuration>1 sec</yieldDuration>
        <descriptors>
          <entry><key>JDBC Connection Pool</key><value><identifiesControllerService>org.apache.nifi.dbcp.DBCPService</identifiesControllerService><name>JDBC Connection Pool</name></value></entry>
        </descriptors>
        <properties>
          <entry><key>JDBC Connection Pool</key><value>9b158ee7-fbc3-5b6a-aa84-463f71a87e2c</value></entry>
          <entry><key>Statement Type</key><value>INSERT</value></entry><entry><key>Table Name</key><value>orders</value></entry>
          <entry><key>Catalog Name</key></entry><entry><key>Schema Name</key></entry>
          <entry><key>Translate Field Names</key><value>true</value></entry>
          <entry><key>Unmatched Field Behavior</key><value>Ignore Unmatched Fields</value></entry>
          <entry><key>Unmatched Column Behavior</key><value>Fail on Unmatched Columns</value></entry><entry><key>Update Keys</key></entry>
          <entry><key>jts-quoted-identifiers</key><value>false</value></entry>
          <entry><key>jts-quoted-table-identifiers</key><value>false</value></entry>
          <entry><key>jts-sql-param-attr-prefix</key><value>sql</value></entry><entry><key>table-schema-cache-size</key><value>100</value></entry>
        </properties>
      </config>
      <relationships><autoTerminate>true</autoTerminate><name>failure</name><retry>false</retry></relationships>
      <relationships><autoTerminate>true</autoTerminate><name>original</name><retry>false</retry></relationships>
      <relationships><autoTerminate>false</autoTerminate><name>sql</name><retry>false</retry></relationships>
    </processors>
    <processors><id>ac63bae0-3ac8-51a6-b98b-2a05bac11fdb</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <position><x>0.0</x><y>1568.0</y></position>
      <bundle><artifact>nifi-standard-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>To REPLACE</name><state>RUNNING</state><type>org.apache.nifi.processors.standard.ReplaceText</type>
      <config>
        <bulletinLevel>WARN</bulletinLevel><comments></comments><concurrentlySchedulableTaskCount>1</concurrentlySchedulableTaskCount>
        <executionNode>ALL</executionNode><penaltyDuration>30 sec</penaltyDuration><runDurationMillis>0</runDurationMillis>
        <schedulingPeriod>0 sec</schedulingPeriod><schedulingStrategy>TIMER_DRIVEN</schedulingStrategy><yieldDuration>1 sec</yieldDuration>
        <properties>
          <entry><key>Replacement Strategy</key><value>Regex Replace</value></entry>
          <entry><key>Regular Expression</key><value>INSERT INTO</value></entry><entry><key>Replacement Value</key><value>REPLACE INTO</value></entry>
          <entry><key>Text to Prepend</key></entry><entry><key>Text to Append</key></entry><entry><key>Character Set</key><value>UTF-8</value></entry>
          <entry><key>Maximum Buffer Size</key><value>1 MB</value></entry><entry><key>Evaluation Mode</key><value>Entire text</value></entry>
          <entry><key>Line-by-Line Evaluation Mode</key><value>All</value></entry>
        </properties>
      </config>
      <relationships><autoTerminate>true</autoTerminate><name>failure</name><retry>false</retry></relationships>
      <relationships><autoTerminate>false</autoTerminate><name>success</name><retry>false</retry></relationships>
    </processors>
    <processors><id>9d55d25a-0182-5f90-8cb5-96480aa6997d</id><parentGroupId>6fab48ab-57ed-5a76-9dae-e0d9c1f403d7</parentGroupId>
      <position><x>0.0</x><y>1792.0</y></position>
      <bundle><artifact>nifi-standard-nar</artifact><group>org.apache.nifi</group><version>1.28.1</version></bundle>
      <name>Store</name><state>RUNNING</state><type>org.apache.nifi.processors.standard.PutSQL</type>
      <config>
        <bulletinLevel>WARN</bulletinLevel><comments></comments><concurrentlySchedulableTaskCount>1</concurrentlySchedulableTaskCount>
        <executionNode>ALL</executionNode><penaltyDuration>30 sec</penaltyDuration><runDurationMillis>0</runDurationMillis>
        <schedulingPeriod>0 sec</schedulingPeriod><schedulingStrategy>TIMER_DRIVEN</schedulingStrategy><yieldDuration>1 sec</yieldDuration>
        <descriptors>
          <entry><key>JDBC Connection Pool</key><value><identifiesControllerService>org.apache.nifi.dbcp.DBCPService</identifiesControllerService><name>JDBC Connection Pool</name></value></entry>
        </descriptors>
        <properties>
          <entry><key>JDBC Connection Pool</key><value>9b158ee7-fbc3-5b6a-aa84-463f71a87e2c</value></entry>
          <entry><key>putsql-sql-statement</key></entry><entry><key>Support Fragmented Transactions</key><value>true</value></entry>
          <entry><key>database-session-autocommit</key><value>false</value></entry><entry><key>Transaction Timeout</key></entry>
          <entry><key>Batch Size</key><value>100</value></entry><entry><key>Obtain Generated Keys</key><value>false</value></entry>
          <entry><key>rollback-on-failure</key><value>false</value></entry>
        </properties>
      </config>
      <relationships><autoTerminate>true</autoTerminate><name>failure</name><retry>false</retry></relationships>
      <relationships><autoTerminate>false</autoTerminate><name>retry</name><retry>false</retry></relationships>
      <relationships><autoTerminate>true</autoTerminate><name>success</name><retry>false</retry></relationships>
    </processors>
  </snippet>
</template>
