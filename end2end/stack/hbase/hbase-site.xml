<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>hbase.tmp.dir</name><value>@DATA@</value></property>
  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPort</name><value>@ZOOKEEPER_PORT@</value></property>
  <property><name>hbase.master.hostname</name><value>localhost</value></property>
  <property><name>hbase.master.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.port</name><value>@MASTER_PORT@</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>localhost</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.regionserver.port</name><value>@REGION_PORT@</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>

  <!-- Standalone HBase otherwise picks its own ports. -->
  <property><name>hbase.localcluster.assign.random.ports</name><value>false</value></property>

  <!-- The local file system has neither hsync nor the asynchronous writer of HDFS. -->
  <property><name>hbase.unsafe.stream.capability.enforce</name><value>false</value></property>
  <property><name>hbase.wal.provider</name><value>filesystem</value></property>

  <!-- A busy machine can starve the JVM for longer than the default ten seconds, which would end it. -->
  <property><name>zookeeper.session.timeout.localHBaseCluster</name><value>120000</value></property>

  <!-- There is no second region server to wait for. -->
  <property><name>hbase.master.wait.on.regionservers.maxtostart</name><value>1</value></property>
</configuration>
