#!/bin/sh
# Usage: build_guest.sh FOLDER. Makes root.img, vmlinuz and initrd.img there: this machine's release
# of Debian with systemd, which unpacks the tar archive on its second disk and runs /opt/start.
set -eu
folder=$1 root=$1/root
rm -rf "$root"
mkdir -p "$root/etc/initramfs-tools/conf.d" "$root/etc/dpkg/dpkg.cfg.d"
printf 'MODULES=list\nCOMPRESS=gzip\nCOMPRESSLEVEL=1\n' >"$root/etc/initramfs-tools/conf.d/small"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/quick"
# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
debootstrap --variant=minbase \
	--include=systemd-sysv,libpam-systemd,dbus,dbus-user-session,bubblewrap,linux-image-cloud-amd64 \
	"$release" "$root"
printf 'virtio_pci\nvirtio_blk\n' >>"$root/etc/initramfs-tools/modules"
chroot "$root" update-initramfs -u
chroot "$root" useradd --create-home user
cat >"$root/etc/systemd/system/start.service" <<'END'
[Unit]
After=systemd-logind.service systemd-user-sessions.service
[Service]
ExecStart=sh -c 'tar -xf /dev/vdb --keep-directory-symlink -C / && exec sh /opt/start'
[Install]
WantedBy=multi-user.target
END
chroot "$root" systemctl enable start.service
cp "$root/vmlinuz" "$root/initrd.img" "$folder"
rm -rf "${root:?}/var/cache/apt" "${root:?}/boot"
mkfs.ext4 -q -F -d "$root" "$folder/root.part" 1500M
rm -rf "$root"
mv "$folder/root.part" "$folder/root.img"
