<robot name="bottle"><link name="b"><inertial><origin xyz="0 0 0.08"/><mass value="0.25"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
<collision><origin xyz="0 0 0.075"/><geometry><cylinder radius="0.024" length="0.15"/></geometry></collision>
<collision><origin xyz="0 0 0.17"/><geometry><cylinder radius="0.012" length="0.04"/></geometry></collision></link></robot>