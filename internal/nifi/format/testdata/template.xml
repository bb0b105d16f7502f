<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<template encoding-version="1.3">
  <description>All of it</description>
  <id>root</id>
  <name>Orders</name>
  <snippet>
    <connections>
      <id>c1</id><name>first</name>
      <source><groupId>root</groupId><id>read</id><type>PROCESSOR</type></source>
      <destination><groupId>inner</groupId><id>in</id><type>INPUT_PORT</type></destination>
      <selectedRelationships>success</selectedRelationships>
      <backPressureObjectThreshold>5</backPressureObjectThreshold><backPressureDataSizeThreshold>2 MB</backPressureDataSizeThreshold>
      <flowFileExpiration>1 hour</flowFileExpiration>
      <prioritizers>org.example.B</prioritizers><prioritizers>org.example.A</prioritizers>
      <bends><x>1.0</x><y>2.0</y></bends>
      <loadBalanceStrategy>PARTITION_BY_ATTRIBUTE</loadBalanceStrategy><loadBalancePartitionAttribute>key</loadBalancePartitionAttribute>
      <loadBalanceCompression>DO_NOT_COMPRESS</loadBalanceCompression>
    </connections>
    <connections>
      <id>c2</id>
      <source><groupId>inner</groupId><id>out</id></source><destination><groupId>remote</groupId><id>far</id></destination>
    </connections>
    <controllerServices>
      <id>5e000000-0000-1000-8000-000000000001</id><name>Pool</name><type>org.example.Pool</type><state>DISABLED</state>
      <bundle><artifact>nifi-dbcp-service-nar</artifact><group>org.apache.nifi</group><version>1.23.2</version></bundle>
      <properties><entry><key>URL</key><value>jdbc:x://h/db?a=1&amp;b=&lt;é&gt;</value></entry></properties>
    </controllerServices>
    <funnels><id>funnel</id></funnels>
    <labels><position><x>3.0</x><y>4.0</y></position><height>50.0</height><label>A note</label><style/><width>100.0</width></labels>
    <processGroups>
      <id>inner</id><name>Inner</name>
      <flowfileConcurrency>SINGLE_FLOWFILE_PER_NODE</flowfileConcurrency><flowfileOutboundPolicy>BATCH_OUTPUT</flowfileOutboundPolicy>
      <contents>
        <inputPorts><id>in</id><name>In</name><allowRemoteAccess>true</allowRemoteAccess></inputPorts>
        <outputPorts><id>out</id><name>Out</name><state>DISABLED</state></outputPorts>
      </contents>
      <variables/>
    </processGroups>
    <processors>
      <id>read</id><name>Read</name><type>org.example.Read</type><state>DISABLED</state>
      <position><x>10.5</x><y>-20.0</y></position>
      <bundle><artifact>nifi-standard-nar</artifact><group>org.apache.nifi</group><version>1.23.2</version></bundle>
      <config>
        <annotationData><![CDATA[<criteria/>]]></annotationData><bulletinLevel>WARN</bulletinLevel>
        <comments>two
lines</comments>
        <descriptors><entry><key>Pool</key><value><identifiesControllerService>org.example.Pooling</identifiesControllerService><name>Pool</name></value></entry></descriptors>
        <properties>
          <entry><key>Zone</key><value> spaced </value></entry>
          <entry><key>Pool</key><value>5e000000-0000-1000-8000-000000000001</value></entry>
          <entry><key>Empty</key><value></value></entry>
          <entry><key>Absent</key></entry>
        </properties>
        <schedulingStrategy>CRON_DRIVEN</schedulingStrategy><schedulingPeriod>0 0 * * * ?</schedulingPeriod>
        <concurrentlySchedulableTaskCount>3</concurrentlySchedulableTaskCount><executionNode>PRIMARY</executionNode>
        <penaltyDuration>5 sec</penaltyDuration><yieldDuration>2 sec</yieldDuration><runDurationMillis>25</runDurationMillis>
        <retriedRelationships>failure</retriedRelationships><retryCount>4</retryCount>
        <backoffMechanism>YIELD_PROCESSOR</backoffMechanism><maxBackoffPeriod>1 min</maxBackoffPeriod><lossTolerant>false</lossTolerant>
      </config>
      <relationships><autoTerminate>true</autoTerminate><name>failure</name><retry>true</retry></relationships>
      <relationships><autoTerminate>true</autoTerminate><name>original</name></relationships>
      <relationships><autoTerminate>false</autoTerminate><name>success</name></relationships>
    </processors>
    <remoteProcessGroups>
      <id>remote</id><name>Central</name><targetUri>https://a.example/nifi</targetUri><transportProtocol>HTTP</transportProtocol>
      <contents><inputPorts><id>far</id><name>Far</name><targetId>target</targetId></inputPorts></contents>
    </remoteProcessGroups>
  </snippet>
  <timestamp>03/01/2024 08:00:00 UTC</timestamp>
</template>
