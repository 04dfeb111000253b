package poll

import (
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// droppedDatagrams returns how many datagrams the kernel has dropped on a socket, or 0 if it does not tell.
func droppedDatagrams(fd uintptr) uint32 {
	var info [unix.SK_MEMINFO_VARS]uint32
	length := uint32(unsafe.Sizeof(info))
	_, _, _ = unix.RawSyscall6(unix.SYS_GETSOCKOPT, fd, unix.SOL_SOCKET, unix.SO_MEMINFO,
		uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&length)), 0)
	return info[unix.SK_MEMINFO_DROPS]
}

// peerWindow returns the receive window that a TCP peer last advertised, and the unit that it rounds that to.
func peerWindow(fd uintptr) (size, unit int) {
	var info unix.TCPInfo
	length := uint32(unsafe.Sizeof(info))
	_, _, errno := unix.RawSyscall6(unix.SYS_GETSOCKOPT, fd, unix.IPPROTO_TCP, unix.TCP_INFO,
		uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&length)), 0)
	if errno != 0 || uintptr(length) <= unsafe.Offsetof(info.Snd_wnd) {
		return 0, 0 // not TCP, or a kernel before 5.4
	}
	// The peer's scale is the first bit field after Options, which TCPInfo leaves as padding.
	scales := *(*uint8)(unsafe.Add(unsafe.Pointer(&info), unsafe.Offsetof(info.Options)+1))
	if cpu.IsBigEndian {
		scales >>= 4
	}
	return int(info.Snd_wnd), 1 << (scales & 0xf)
}
