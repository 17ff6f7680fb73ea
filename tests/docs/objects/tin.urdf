<robot name="tin">
  <link name="tin">
    <inertial><mass value="0.3"/></inertial>
    <collision><geometry><cylinder radius="0.035" length="0.06"/></geometry></collision>
  </link>
</robot>
