-- The flags that a pump raises while it is in mode 2.
CREATE LOGICAL SOURCE pump(pressure UINT16, mode UINT16, status UINT16);
CREATE PHYSICAL SOURCE FOR pump TYPE Modbus
  SET(device = '127.0.0.1', port = 1502, count = 3, poll_interval = '100 MS');

SELECT pressure, bit FROM SET_BITS(pump, status) WHERE SWAP_BYTES(mode) = 2 LIMIT 4;
