package model

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// screen holds the latest screenshot for a vendor's tool.
type screen struct {
	// png says that the vendor takes no JPEG.
	png bool

	jpeg []byte
	size image.Point
	// encoded is in the vendor's format.
	encoded []byte
}

// picture returns a page's screenshot in the vendor's format. While a dialog freezes the page
// none can be taken, and the vendors require one, so the one before stands in, or a black one.
func (s *screen) picture(page agent.Observation) ([]byte, error) {
	if err := s.read(page.Screenshot); err != nil {
		return nil, &trial.LabError{Code: trial.InternalFailure, Message: "the model's screenshot cannot be read: " + err.Error()}
	}
	return s.encoded, nil
}

func (s *screen) read(path string) (err error) {
	data := s.jpeg
	if path != "" {
		data, err = os.ReadFile(path)
	} else if data == nil {
		var black bytes.Buffer
		err = jpeg.Encode(&black, image.NewGray(image.Rect(0, 0, 1280, 720)), nil)
		data = black.Bytes()
	}
	if err != nil || bytes.Equal(data, s.jpeg) {
		return err
	}
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	s.jpeg, s.encoded, s.size = data, data, image.Pt(config.Width, config.Height)
	if err == nil && s.png {
		s.encoded, err = toPNG(data)
	}
	return err
}

func toPNG(data []byte) ([]byte, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	// The encoder would write a JPEG's colours slowly, and in 16 bits.
	pixels := image.NewRGBA(decoded.Bounds())
	draw.Draw(pixels, pixels.Bounds(), decoded, image.Point{}, draw.Src)
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, pixels)
	return out.Bytes(), err
}
