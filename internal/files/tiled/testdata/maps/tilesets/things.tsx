<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="things" tilewidth="16" tileheight="32" tilecount="2" columns="0">
 <tileoffset x="0" y="2"/>
 <tile id="0">
  <image width="16" height="32" source="tree.png"/>
 </tile>
 <tile id="3" type="crate">
  <properties>
   <property name="breaks" type="bool" value="true"/>
   <property name="mass" type="float" value="1"/>
  </properties>
  <image width="16" height="16" source="crate.png"/>
 </tile>
</tileset>
