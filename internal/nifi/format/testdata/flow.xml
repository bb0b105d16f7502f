<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<flowController encoding-version="1.4">
  <maxTimerDrivenThreadCount>10</maxTimerDrivenThreadCount>
  <registries/>
  <rootGroup>
    <id>root</id><name>Orders</name><comment>All of it</comment>
    <processor>
      <id>read</id><name>Read</name><position x="10.5" y="-20.0"/><styles/>
      <comment>two
lines</comment>
      <class>org.example.Read</class>
      <bundle><group>org.apache.nifi</group><artifact>nifi-standard-nar</artifact><version>1.23.2</version></bundle>
      <maxConcurrentTasks>3</maxConcurrentTasks><schedulingPeriod>0 0 * * * ?</schedulingPeriod>
      <penalizationPeriod>5 sec</penalizationPeriod><yieldPeriod>2 sec</yieldPeriod><bulletinLevel>WARN</bulletinLevel>
      <scheduledState>DISABLED</scheduledState><schedulingStrategy>CRON_DRIVEN</schedulingStrategy><executionNode>PRIMARY</executionNode>
      <runDurationNanos>25000000</runDurationNanos><retryCount>4</retryCount><backoffMechanism>YIELD_PROCESSOR</backoffMechanism>
      <maxBackoffPeriod>1 min</maxBackoffPeriod><retriedRelationship>failure</retriedRelationship>
      <property><name>Zone</name><value> spaced </value></property>
      <property><name>Pool</name><value>5e000000-0000-1000-8000-000000000001</value></property>
      <property><name>Empty</name><value/></property>
      <property><name>Absent</name></property>
      <annotationData>&lt;criteria/&gt;</annotationData>
      <autoTerminatedRelationship>failure</autoTerminatedRelationship><autoTerminatedRelationship>original</autoTerminatedRelationship>
    </processor>
    <label><position x="3.0" y="4.0"/><size height="50.0" width="100.0"/><value>A note</value></label>
    <funnel><id>funnel</id></funnel>
    <processGroup>
      <id>inner</id><name>Inner</name>
      <flowfileConcurrency>SINGLE_FLOWFILE_PER_NODE</flowfileConcurrency><flowfileOutboundPolicy>BATCH_OUTPUT</flowfileOutboundPolicy>
      <inputPort><id>in</id><name>In</name><allowRemoteAccess>true</allowRemoteAccess></inputPort>
      <outputPort><id>out</id><name>Out</name><scheduledState>DISABLED</scheduledState></outputPort>
    </processGroup>
    <remoteProcessGroup>
      <id>remote</id><name>Central</name><url>https://a.example/nifi</url><urls>https://a.example/nifi</urls><transportProtocol>HTTP</transportProtocol>
      <inputPort><id>far</id><name>Far</name><targetId>target</targetId></inputPort>
    </remoteProcessGroup>
    <connection>
      <id>c1</id><name>first</name><bendPoints><bendPoint x="1.0" y="2.0"/></bendPoints>
      <sourceId>read</sourceId><sourceGroupId>root</sourceGroupId><destinationId>in</destinationId><destinationGroupId>inner</destinationGroupId>
      <relationship>success</relationship><maxWorkQueueSize>5</maxWorkQueueSize><maxWorkQueueDataSize>2 MB</maxWorkQueueDataSize>
      <flowFileExpiration>1 hour</flowFileExpiration>
      <queuePrioritizerClass>org.example.B</queuePrioritizerClass><queuePrioritizerClass>org.example.A</queuePrioritizerClass>
      <loadBalanceStrategy>PARTITION_BY_ATTRIBUTE</loadBalanceStrategy><partitioningAttribute>key</partitioningAttribute>
      <loadBalanceCompression>DO_NOT_COMPRESS</loadBalanceCompression>
    </connection>
    <connection>
      <id>c2</id><sourceId>out</sourceId><sourceGroupId>inner</sourceGroupId>
      <destinationId>far</destinationId><destinationGroupId>remote</destinationGroupId><relationship/>
    </connection>
    <controllerService>
      <id>5e000000-0000-1000-8000-000000000001</id><name>Pool</name><class>org.example.Pool</class><enabled>true</enabled>
      <bundle><group>org.apache.nifi</group><artifact>nifi-dbcp-service-nar</artifact><version>1.23.2</version></bundle>
      <property><name>URL</name><value>jdbc:x://h/db?a=1&amp;b=&lt;é&gt;</value></property>
    </controllerService>
    <variable name="region" value="eu"/>
  </rootGroup>
  <controllerServices/>
  <reportingTasks/>
</flowController>
