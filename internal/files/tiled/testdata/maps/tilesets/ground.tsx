<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="ground" tilewidth="16" tileheight="16" spacing="2" margin="1" tilecount="8" columns="4">
 <image source="ground.png" trans="ff00ff" width="72" height="36"/>
 <tile id="0">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="1">
  <objectgroup draworder="index">
   <object id="1" x="0.181818" y="15.9091">
    <polygon points="0,0 15.7273,-15.8182 15.9091,0.272727"/>
   </object>
  </objectgroup>
 </tile>
 <tile id="2">
  <objectgroup draworder="index">
   <object id="1" x="0" y="8" width="16" height="8"/>
  </objectgroup>
 </tile>
 <tile id="3">
  <properties>
   <property name="oneWay" type="bool" value="true"/>
  </properties>
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="16" height="4"/>
  </objectgroup>
 </tile>
 <tile id="4" type="ice">
  <properties>
   <property name="friction" type="float" value="0"/>
   <property name="solid" type="bool" value="true"/>
   <property name="tag" type="int" value="7"/>
  </properties>
 </tile>
 <tile id="5" type="flag"/>
 <tile id="6">
  <animation>
   <frame tileid="6" duration="200"/>
   <frame tileid="7" duration="100"/>
  </animation>
 </tile>
</tileset>
